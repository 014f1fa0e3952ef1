# apt, files and devices
format: 1
messages:
  - id: apt-local-file
    match: Unable to locate package (?P<name>[\w.+~-]+\.deb)
    examples: ['E: Unable to locate package nv-tensorrt-local-repo_1.0-1_all.deb']
    cause: apt takes {name} for a package's name, since it has no slash.
    fix: Write ./{name}.
  - id: apt-package
    match: 'E: (?:Unable to locate package|Package) ''?(?P<name>[\w.+-]+)'
    examples: ['E: Unable to locate package python3-vpi1']
    cause: apt's sources have no {name}.
    fix: Run `apt update`, and check the package's name for this JetPack and that NVIDIA's source is listed.
    survivable: true
  - id: apt-dependency
    match: '(?<!\S)(?P<name>\S+) : (?:Pre)?Depends: (?P<needs>\S+)|(?<!\S)(?P<name_2>\S+) depends on (?P<needs_2>\S+)(?: \([^)]*\))?; +however'
    examples:
      - ' nvidia-jetpack : Depends: nvidia-opencv (= 4.5.1-b17) but it is not going to be installed'
      - ' nvidia-l4t-core depends on libegl1; however:'
    cause: '{name} needs {needs}, which is absent or of another version.'
    fix: Install that first, or pin every package to the same version. apt's sources must be those of the board's own L4T and Ubuntu.
  - id: apt-file-conflict
    match: 'trying to overwrite ''(?P<name>[^'']+)'', which is also in package (?P<owner>[\w.+:-]+)'
    examples: ["trying to overwrite '/usr/include/jconfig.h', which is also in package libjpeg62-turbo-dev"]
    cause: Two packages contain {name}, and {owner} is already installed.
    fix: Remove {owner}, or keep it and leave the other package out. They often come from different distributions.
  - id: apt-source
    kind: general
    match: 'E: (?:The repository ''(?P<name>[^'']+)''|Failed to fetch (?P<name_2>\S+))'
    examples: ['E: The repository ''http://example.com/ubuntu focal Release'' does not have a Release file.']
    cause: apt cannot use the source {name}.
    fix: Remove or correct it in /etc/apt/sources.list.d, and run `apt update`.
  - id: dpkg-failed
    kind: symptom
    match: 'dpkg: (?:error processing (?:package|archive)|dependency problems prevent configuration of) (?P<name>[^\s:]+)'
    examples: ['dpkg: error processing package nvidia-l4t-core (--install):']
    cause: dpkg could not install {name}.
    fix: The reason is next to this line. Remove it, and run `apt --fix-broken install`.
  - id: windows-line-ends
    match: '\^M: bad interpreter|\$''\\r'': command not found|\\r'': No such file'
    examples: ['/bin/bash^M: bad interpreter: No such file or directory']
    cause: The script has Windows line endings.
    fix: Convert it with dos2unix, or clone it on the board.
  - id: read-only
    kind: general
    match: 'Read-only file system'
    examples: ['unable to create ''/usr/local/cuda-10.2/include/nvrtc.h.dpkg-new'': Read-only file system']
    cause: A file cannot be written, since its file system is read-only.
    fix: 'In JetPack 4''s containers, NVIDIA''s runtime mounts CUDA and TensorRT so: do not install them again. On a board, see dmesg.'
  - id: no-permission
    kind: general
    match: '\[Errno 13\] Permission denied|: Permission denied$'
    examples: ["PermissionError: [Errno 13] Permission denied: '/usr/lib/python3.6'"]
    cause: The user may not read, write or run a file.
    fix: Check its owner and mode. An earlier run with sudo often leaves files that belong to root.
  - id: archive-damaged
    kind: general
    match: 'gzip: ?stdin: ?(?:unexpected end of file|not in gzip format)|tar: ?(?:Unexpected EOF|This does not look like a tar)|BadZip[Ff]ile|End-of-central-directory signature not found|Wheel .{1,300} is invalid'
    examples: ['gzip: stdin: unexpected end of file']
    cause: An archive is cut short, or is a web page saved in its place.
    fix: Download it again, and compare its size.
  - id: port-taken
    kind: general
    match: Address already in use
    examples: ['OSError: [Errno 98] Address already in use']
    cause: Another program listens on that port.
    fix: Stop it (`ss -lp` names it), or choose another port.
  - id: no-nvidia-smi
    kind: general
    match: 'No such file or directory: ''nvidia-smi''|nvidia-smi:? (?:command )?not found|NVML Shared Library Not Found'
    examples: ['FileNotFoundError: [Errno 2] No such file or directory: ''nvidia-smi''']
    cause: The program asks nvidia-smi or NVML about the GPU, and a Jetson has neither before JetPack 6.
    fix: Give the GPU's architecture by hand, or switch that query off. tegrastats shows the GPU's load.
  - id: no-file
    kind: general
    match: '\[Errno 2\] No such file or directory: (?P<name>''[^'']*'')|No rule to make target (?P<name_2>.[^'']*'')|can''t open file (?P<name_3>''[^'']*'')|FileNotFoundError: (?!\[Errno 2\] No such file or directory: '')(?P<name_4>.{1,200})|(?:error|bash|sh|cat|cd|line \d+): (?P<name_5>\S+): No such file or directory|(?:cannot (?:stat|access|open)|[Ff]ailed to stat file) (?P<name_6>(?!shared|display)[''/]\S+)|(?:Error|ERROR): (?:file )?(?P<name_7>\(?\S*[./]\w+''?\)?) (?:does not exist|not found)|NotFoundError: (?P<name_9>\S+); No such file|(?:NotADirectory|IsADirectory)Error: .{0,40}: (?P<name_8>''[^'']*'')'
    examples: ['FileNotFoundError: [Errno 2] No such file or directory: ''yolo/yolov4.trt''']
    cause: 'A file or folder is missing: {name}'
    fix: Check its path and the working folder, and that the step which makes it succeeded.
  - id: not-runnable
    kind: general
    match: 'sudo: (?P<name>\.?\.?/\S+): command not found'
    examples: ['sudo: ./yolov5: command not found']
    cause: '{name} is not in this folder, or is not marked as a program.'
    fix: Build it, go to its folder, and run `chmod +x` on it.
  - id: no-program
    kind: general
    match: '(?<![\w.+-])(?P<name>[\w.+-]{1,60}):? [Cc]ommand not found|/usr/bin/env: ''(?P<name_2>[\w.+-]+)'': No such file|sh: \d+: (?P<name_3>[\w.+-]+): not found|(?:unable to execute|error: command) ''(?P<name_4>[^'']+)''(?: failed)?: No such file'
    examples: ["bash: trtexec: command not found"]
    cause: "{name} is not installed, or not on the PATH."
    fix: Install it, or add its folder to PATH; sudo has its own. JetPack keeps trtexec in /usr/src/tensorrt/bin, and nvcc in /usr/local/cuda/bin.
  - id: device-closed
    kind: general
    match: 'Opening channel (?P<name>/dev/\S+) failed'
    examples: ['Opening channel /dev/nvhost-nvdec failed']
    cause: The program could not open {name}.
    fix: Add the user to the group "video". Run a container with --runtime nvidia.
  - id: apt-locked
    match: Could not get lock /var/|Unable to acquire the dpkg frontend lock
    examples: ['E: Could not get lock /var/lib/dpkg/lock-frontend.']
    cause: Another apt is running, or this one lacks root's rights.
    fix: Wait for it to end, and use sudo.
  - id: apt-key
    match: NO_PUBKEY \w+|EXPKEYSIG \w+
    examples: ["W: GPG error: The following signatures couldn't be verified: NO_PUBKEY A4B469963BF863CC"]
    cause: apt lacks the current key of one of its sources.
    fix: Install that source's key again, or remove the source.
    survivable: true
  - id: apt-version
    match: "E: Version '(?P<version>[^']+)' for '(?P<name>[^']+)' was not found"
    examples: ["E: Version '8.4.2-1+cuda11.4' for 'libnvinfer8' was not found"]
    cause: apt's sources do not offer {name} {version}.
    fix: Take this JetPack's own version; `apt policy` lists it.
  - id: carrier-board
    match: Cannot get compatible board name|does not match any known boards
    examples: ['Warning: Cannot get compatible board name.']
    cause: NVIDIA's bootloader package does not know this carrier board.
    fix: Hold the nvidia-l4t bootloader and kernel packages, and update them from the board's maker.
    even_as_warning: true
    survivable: true
  - id: clock-wrong
    match: certificate (?:has expired or )?is not yet valid|certificate not yet valid|Release file for \S+ is not valid yet
    examples: ['x509: certificate has expired or is not yet valid']
    cause: A certificate is not valid by this board's clock, which most Jetsons lose without power.
    fix: Set the date. If it is right, the server's certificate has expired.
    even_as_warning: true
    survivable: true
