# Docker
format: 1
messages:
  - id: no-docker
    match: '\bdocker: (?:command )?not found'
    examples: ['sudo: docker: command not found']
    cause: Docker is not installed.
    fix: Install docker.io and nvidia-container.
  - id: no-nvidia-runtime
    match: (?i:unknown (?:or invalid )?runtime (?:name:|specified) nvidia)|could not select device driver
    examples: ["docker: Error response from daemon: unknown or invalid runtime name: nvidia."]
    cause: Docker does not have NVIDIA's runtime.
    fix: Install nvidia-container, restart Docker, and run with --runtime nvidia.
  - id: docker-seccomp
    match: 'error adding seccomp filter rule for syscall clone3'
    examples: ['OCI runtime create failed: starting container process caused: error adding seccomp filter rule for syscall clone3: permission denied: unknown']
    cause: This Docker is too new for the board's NVIDIA runtime.
    fix: Upgrade nvidia-docker2 and nvidia-container-toolkit.
  - id: docker-mount
    match: 'nvidia-container-cli: mount error: file creation failed: \S*/(?P<name>[^/\s]+): file exists'
    examples: ['nvidia-container-cli: mount error: file creation failed: /var/lib/docker/overlay2/63/merged/usr/lib/aarch64-linux-gnu/libcudnn_adv_infer_static_v8.a: file exists: unknown.']
    cause: NVIDIA's runtime mounts the board's {name} into the container, and the image has that file already.
    fix: Use an image for exactly the board's L4T, without its own CUDA, cuDNN or TensorRT.
  - id: docker-image
    kind: general
    match: 'manifest for (?P<name>\S+) not found|pull access denied for (?P<name_2>[^\s,]+)'
    examples: ['docker: Error response from daemon: manifest for nvcr.io/nvidia/l4t-base:r32.7.4 not found']
    cause: The registry has no image {name}.
    fix: Not every L4T has one. Take the nearest tag of the same release.
  - id: docker-start
    kind: general
    match: 'nvidia-container-cli: (?P<why>.{1,200})|OCI runtime create failed: (?P<why_2>(?!.*nvidia-container-cli).{1,200})'
    examples: ['nvidia-container-cli: initialization error: driver error: failed to process request']
    cause: 'Docker could not start the container: {why}'
    fix: Install the nvidia-container of this JetPack, use an image for its L4T, and run with --runtime nvidia.
  - id: docker-rights
    match: permission denied while trying to connect to the [Dd]ocker|Cannot connect to the Docker daemon
    examples: ['docker: permission denied while trying to connect to the Docker daemon socket']
    cause: Docker is not running, or this user may not use it.
    fix: Start it, add the user to the group "docker", and log in again.
  - id: docker-gpus-flag
    match: invoking the NVIDIA Container Runtime Hook directly|unresolvable CDI devices
    examples: ['invoking the NVIDIA Container Runtime Hook directly (e.g. specifying the docker --gpus flag) is not supported.']
    cause: The container asks for the GPU in a way that this Jetson is not set up for.
    fix: Use --runtime nvidia in place of --gpus. For CDI, run `nvidia-ctk cdi generate --mode=csv`.
  - id: image-other-cpu
    match: no matching manifest for linux/arm64|requested image's platform \(linux/amd64\) does not match
    examples: ['no matching manifest for linux/arm64/v8 in the manifest list entries']
    cause: The image is for x86-64 only.
    fix: Use an L4T image for this JetPack.
    even_as_warning: true
    survivable: true
  - id: docker-iptables
    match: 'can''t initialize iptables table|iptables.{0,40}\(nf_tables\): (?:Could not fetch|.{0,30}failed)'
    examples: ["iptables v1.8.9 (legacy): can't initialize iptables table `raw': Table does not exist"]
    cause: Docker's network needs a part of iptables that the board's kernel lacks.
    fix: Use --network host. Otherwise switch to iptables-legacy, or use Docker 27 or earlier.
  - id: docker-login
    match: 'unauthorized: authentication required|Error response from daemon: .{0,300}(?:denied: |unauthorized)'
    examples: ['docker: Error response from daemon: unauthorized: authentication required.']
    cause: The registry has no such public image, or wants a login for it.
    fix: Check the image's name and tag, or run `docker login`.
  - id: docker-device
    match: error gathering device information while adding custom device "(?P<name>[^"]+)
    examples: ['error gathering device information while adding custom device "/dev/video0": no such file or directory.']
    cause: The board has no device {name}.
    fix: Plug it in, or remove that --device.
  - id: docker-buildkit
    match: requires BuildKit|buildx component is missing
    examples: ['the --mount option requires BuildKit.']
    cause: The build needs BuildKit, which is off or not installed.
    fix: Install docker-buildx, and set DOCKER_BUILDKIT=1.
