# Loading a library
format: 1
messages:
  - id: static-tls
    match: '(?<![\w.+/-])(?P<library>[\w.+/-]+): cannot allocate memory in static TLS block'
    examples: ["OSError: /usr/lib/aarch64-linux-gnu/libgomp.so.1: cannot allocate memory in static TLS block"]
    even_as_warning: true
    cause: "{library} was loaded too late for its thread-local data. Memory did not run out."
    fix: Start the program with LD_PRELOAD={library}, or import the package that needs it first.
  - id: nvinfer-not-loaded
    match: 'Failed to load plugin ''[^'']*libnvdsgst_infer\.so'': (?P<why>.{1,200})'
    examples: ['(gst-plugin-scanner:6): GStreamer-WARNING **: 18:47:09.647: Failed to load plugin ''deepstream/libnvdsgst_infer.so'': libnvparsers.so.5: cannot open shared object file: No such file or directory']
    cause: 'DeepStream''s nvinfer did not load, usually since it was built for another JetPack: {why}'
    fix: Use the DeepStream of this JetPack, and delete ~/.cache/gstreamer-1.0. Run a container with --runtime nvidia.
    even_as_warning: true
  - id: dla-compiler-missing
    match: 'libnvdla_compiler\.so: (?:cannot open shared object file|file too short)'
    examples: ["ImportError: libnvdla_compiler.so: cannot open shared object file: No such file or directory"]
    cause: TensorRT needs the board's libnvdla_compiler.so, even without DLA.
    fix: Install nvidia-l4t-dla-compiler on the board, and run a container with --runtime nvidia.
    fix_before:
      10.0: It comes with the board's L4T. Run a container on the board with --runtime nvidia; in `docker build`, make that the default runtime.
  - id: library-in-docker-build
    match: '(?P<library>lib(?:nv|cu)\w+\.so[\d.]*): (?:cannot open shared object file|file too short)'
    examples: ['ImportError: libnvToolsExt.so.1: cannot open shared object file: No such file or directory']
    cause: '{library} is absent or empty in `docker build`. It comes from the board through NVIDIA''s runtime, or the base image is for another JetPack.'
    fix: 'Set "default-runtime": "nvidia" in /etc/docker/daemon.json, restart Docker, and use a base image for the board''s L4T.'
    with: image-building
  - id: torch-needs-library
    match: '(?P<library>lib(?:cusparseLt|cudss|openblas|mpi_cxx|mpi|omp)\.so[\d.]*): cannot open shared object file'
    examples: ['ImportError: libcusparseLt.so.0: cannot open shared object file: No such file or directory']
    cause: '{library} is not installed, or not on the library path. It is no part of JetPack, and NVIDIA''s torch wheels need it.'
    fix: 'Install it: OpenBLAS, OpenMPI and OpenMP with apt, cuSPARSELt and cuDSS from NVIDIA. If apt has another version, the wheel is for another JetPack.'
  - id: soname-foreign
    match: '(?P<library>lib(?:nvinfer\w*|nvonnxparser|nvparsers|cudart|cublas\w*|cudnn\w*|curand|cufft|cusolver|cupti|npp\w+|nvjpeg|nvcaffe_parser|cusparse\w*|nvrtc|myelin|nvToolsExt)\.so[\d.]*): cannot open shared object file'
    examples: ["ImportError: libnvinfer.so.6: cannot open shared object file: No such file or directory"]
    cause: The program was built for another JetPack. It needs {library}, and this one has {installed}.
    fix: Build it again for this JetPack (`jetfarm build --target {target}`), or install the wheel or image made for it. A symbolic link is no fix.
    other_version_of: library
  - id: jetpack-library-missing
    match: '(?P<library>lib(?:nvinfer\w*|nvonnxparser|nvparsers|cudart|cublas\w*|cudnn\w*|curand|cufft|cusolver|cupti|npp\w+|nvjpeg|nvcaffe_parser|cusparse\w*|nvrtc|myelin|nvToolsExt)\.so[\d.]*|libcuda\.so[\d.]*): cannot open shared object file'
    examples: ["OSError: libcurand.so.10: cannot open shared object file: No such file or directory"]
    cause: 'NVIDIA''s {library} was not found: it is not installed, its folder is not on the library path, or the program was built for another JetPack.'
    fix: Install nvidia-jetpack, or add its folder to LD_LIBRARY_PATH, which sudo drops; and use the wheel or image made for this JetPack. Run a container with --runtime nvidia; for `docker build`, make that the default runtime.
  - id: wrong-sm
    match: no kernel image is available for execution on the device|invalid device function|a PTX JIT compilation failed
    examples:
      - "parallel_for failed: no kernel image is available for execution on the device"
      - "launch failed: no kernel image is available for execution on the device"
    cause: A library contains no GPU code for this board. Its kernels never ran, whatever the log says afterwards.
    fix: "`jetfarm inspect LIBRARY --target {target}` shows what it contains; `jetfarm build --target {target}` compiles for this GPU."
  - id: container-userland
    match: version .(?P<version>(?:GLIBC|CXXABI)\w*_[\d.]+). not found \(required by \S*/(?:nvidia|tegra)/
    examples: ["version `GLIBCXX_3.4.29' not found (required by /usr/lib/aarch64-linux-gnu/nvidia/libnvdla_compiler.so)"]
    cause: The board's own drivers need {version}, and were mounted into a container of an older L4T.
    fix: Use the image of exactly the board's L4T, or run outside the container.
  - id: wheel-too-new
    match: version .(?P<version>(?:GLIBC|CXXABI)\w*_[\d.]+). not found \(required by \S*-packages/(?P<name>\w+)
    examples: ['version `GLIBCXX_3.4.29'' not found (required by /usr/lib/python3/dist-packages/onnxruntime/capi/state.so)']
    cause: The package {name} needs {version}. It was built on a newer system, or an older libstdc++, such as conda's, was loaded.
    fix: Install a wheel made for this JetPack, often an older release. In conda, update libstdcxx-ng.
  - id: libc-too-new
    match: version .(?P<version>(?:GLIBC|CXXABI)\w*_[\d.]+). not found
    examples: ["/lib/aarch64-linux-gnu/libm.so.6: version `GLIBC_2.29' not found"]
    cause: The library was built on a newer system than the board's, which has no {version}.
    fix: Use a build for this JetPack. `jetfarm build --target {target}` compiles against the board's own system libraries.
  - id: symbol-version
    match: symbol (?P<symbol>\w+),? version \S+ not defined in file (?P<name>\S+) with link time reference
    examples: ["symbol cublasLtGetStatusString, version libcublasLt.so.11 not defined in file libcublasLt.so.11 with link time reference"]
    cause: The {name} that was loaded lacks {symbol}. It is of another release than the library that needs it.
    fix: Take both from one release. `ldd` shows which copy is found; look for a second one in LD_LIBRARY_PATH or a pip package.
  - id: symbol-of-other-version
    match: 'undefined symbol: (?P<symbol>\w+), version (?P<version>\S+)'
    examples: ['ImportError: libgobject-2.0.so.0: undefined symbol: ffi_type_uint32, version LIBFFI_BASE_7.0']
    cause: A library needs {symbol} in version {version}, and another copy, often conda's or pip's, was loaded in place of the one that has it.
    fix: "`ldd` shows which copy is found. Use the system's Python, or take that folder out of LD_LIBRARY_PATH."
  - id: torch-extension-foreign
    match: 'undefined symbol: (?P<symbol>_Z(?:T[IVS])?NK?(?:2at|3c10|5torch|6caffe2)\w+)|(?P<symbol_2>lib(?:torch|c10)\w*\.so): cannot open shared object file'
    examples: ['ImportError: _C.so: undefined symbol: _ZN3c104impl23ExcludeDispatchKeyGuardC1ENS_11DispatchKeyE']
    cause: An extension was compiled against another torch than the one installed, or torch was not imported first.
    fix: Build it again from source, with this torch, or install the release made for it.
  - id: cudart-not-linked
    match: "undefined symbol: (?P<symbol>(?:__)?cuda\\w+)"
    examples: ["OSError: ./libresize.so: undefined symbol: cudaGetLastError"]
    cause: The library calls {symbol}, but was not linked with the CUDA runtime.
    fix: Link it with -lcudart, after the objects. `jetfarm build --target {target} --plugin FOLDER` does so.
  - id: driver-mismatch
    match: 'undefined symbol: (?P<symbol>_ZNK?5nvdla\w+|Nv(?:Rm|Media|Os)\w+)'
    examples: ['ImportError: libnvcudla.so: undefined symbol: _ZN5nvdla8IRuntime22registerTaskStatisticsE15NvDlaMemDescRec']
    cause: The board's own drivers lack {symbol}. They are of another L4T than the TensorRT or CUDA that calls them.
    fix: Use the container image and the packages of exactly the board's L4T.
  - id: blas-foreign
    match: 'undefined symbol: (?P<symbol>(?:cblas_|LAPACKE_|openblas_)\w+|[sdcz](?:ge|sy|po|tr|or)[a-z]{2,3}_?)$'
    examples: ['ImportError: libtorch_cpu.so: undefined symbol: sgesdd_']
    cause: The BLAS that was loaded lacks {symbol}. It is a stray one, or has no LAPACK.
    fix: Install libopenblas-dev, and check with `ldd` which is loaded.
  - id: tensorrt-libraries-mixed
    match: '(?P<library>(?:libnv(?:onnxparser|infer\w*|parsers)|tensorrt)\.so[\d.]*): undefined symbol: (?P<symbol>\w+)'
    examples: ['ImportError: libnvonnxparser.so.8: undefined symbol: getBuilderPluginRegistry']
    cause: '{library} needs {symbol}, and the TensorRT or CUDA library that was loaded with it is of another release.'
    fix: Keep one TensorRT, the same as the Python package's, on LD_LIBRARY_PATH. `ldd` shows which is found.
  - id: undefined-symbol
    match: "undefined symbol: (?P<symbol>\\w+)"
    examples: ["OSError: build/libmyplugins.so: undefined symbol: _ZN2cv6String10deallocateEv"]
    cause: The library needs {symbol}. What defines it is not linked, or another version of that was loaded.
    fix: Link what defines it, in the version of the headers, or remove the stray include (often OpenCV's). `jetfarm inspect LIBRARY --target {target}` demangles it.
  - id: hollow-library
    match: '(?P<library>lib(?:nv|cu|myelin)[\w.+-]*):? (?:file too short|file not recognized: [Ff]ile truncated)'
    examples: ["ImportError: /usr/lib/aarch64-linux-gnu/libnvinfer.so.7: file too short"]
    cause: "{library} is an empty stub. JetPack 4's containers get the real file from the board, through NVIDIA's runtime."
    fix: Run the container on the board with --runtime nvidia. `jetfarm build` needs no such container.
  - id: library-cut-short
    match: '(?<![\w.+-])(?P<library>[\w.+-]+): file too short'
    examples: ["OSError: /models/libmyplugins.so: file too short"]
    cause: "{library} is empty or cut short, as after a broken copy or a link saved as text."
    fix: Copy it again and compare its size, or build it again with `jetfarm build --target {target}`.
  - id: driver-library-missing
    match: '(?P<library>lib(?:nvcudla|nvmedia\w*|nvdla_runtime|nvrm\w*|nvos|nvbuf\w*|nvargus\w*)\.so[\d.]*): cannot open shared object file'
    examples: ['ImportError: libnvcudla.so: cannot open shared object file: No such file or directory']
    cause: "{library} is one of the board's own drivers. It is not mounted in this container, or this L4T has another."
    fix: Run with --runtime nvidia, and use the image or program made for this JetPack.
  - id: python-library-foreign
    match: 'libpython(?P<version>\d\.\d+)m?\.so[\d.]*: cannot open shared object file|OpenCV loader: missing configuration file: \[''config-(?P<version_2>\d\.\d+)|module was compiled for Python (?P<version_3>\d\.\d+)'
    examples:
      - 'ImportError: libpython3.8.so.1.0: cannot open shared object file: No such file or directory'
      - 'ImportError: Python version mismatch: module was compiled for Python 3.6, but the interpreter version is incompatible: 3.7.5'
    cause: A module looked for files of Python {version}. It is for another Python, or this one's shared library is not on the library path.
    fix: Install or build the module for the Python that runs the program; or install libpython{version}, or add the environment's lib folder to LD_LIBRARY_PATH.
  - id: module-for-other-python
    match: dynamic module does not define (?:module export|init) function
    examples: ['ImportError: dynamic module does not define module export function (PyInit_cv2)']
    cause: A compiled module was built for Python 2 and is loaded by Python 3, or the reverse.
    fix: Build it for this Python, and take the other one's folders out of PYTHONPATH.
  - id: not-a-library
    match: '(?<![\w.+-])(?P<library>[\w.+-]+): (?:wrong ELF class|invalid ELF header|file format not recognized; treating as linker script)'
    examples:
      - 'OSError: libyolo.so: invalid ELF header'
      - '/usr/bin/ld:lib/libspconv.so: file format not recognized; treating as linker script'
    cause: '{library} is no library for this machine. It may be a Git LFS pointer, a damaged copy, or built for another system.'
    fix: Run `git lfs pull`, or copy it again. `jetfarm inspect LIBRARY --target {target}` says what it is.
  - id: path-with-spaces
    match: 'Could not open lib: (?P<library>\S+) {2,},'
    examples: ['ERROR: Could not open lib: /app/libparser.so   , error string: /app/libparser.so   : cannot open shared object file']
    cause: The path of {library} ends in spaces, which DeepStream takes as part of it.
    fix: Remove them from custom-lib-path.
  - id: library-not-opened
    match: "(?<![\\w.+-])(?P<library>[\\w.+-]+): cannot open shared object file"
    examples: ["OSError: weights/libmyplugins.so: cannot open shared object file: No such file or directory"]
    cause: '{library} is missing or not on the library path, or the program is for a system with another version of it. The loader says the same of a file that was built for another CPU, such as x86-64.'
    fix: Install or build it, and check its path and LD_LIBRARY_PATH. If it is there, `jetfarm inspect LIBRARY --target {target}` says what it was built for.
  - id: cudnn-part-missing
    match: Unable to load any of \{(?P<library>libcudnn\w+)|Could not load library (?P<library_2>libcudnn\w+)
    examples: ['Unable to load any of {libcudnn_graph.so.9.1.0, libcudnn_graph.so.9}']
    cause: cuDNN cannot load its own part {library}. It is installed only in part, or two versions are mixed.
    fix: Install one version whole, and keep only its folder on LD_LIBRARY_PATH.
  - id: library-not-loaded
    match: '(?:Could not load plugin library|Unable to open library|Could not open lib): (?P<library>[^,\s]+)'
    examples:
      - "[E] Could not load plugin library: ./libyolo.so, due to: dlopen failed"
      - "[E] Uncaught exception detected: Unable to open library: ./libyolo.so"
    cause: '{library} did not load. Later errors may follow from this one, since trtexec up to 8.5 carries on.'
    fix: Check its path. `jetfarm inspect LIBRARY --target {target}` says what it needs that the board lacks.
  - id: dlopen-failed
    kind: general
    match: 'Failed to dlopen (?P<library>\S+)'
    examples: ['Failed to dlopen libcuda.so']
    cause: '{library} did not load.'
    fix: Check that it is installed. Run a container with --runtime nvidia.
  - id: too-many-registers
    match: too many resources requested for launch
    examples: ["CUDA error: too many resources requested for launch"]
    cause: A kernel's block needs more registers than the GPU has. A Nano or TX2 has 32,768, half of a desktop GPU's.
    fix: Launch smaller blocks, or declare the block size with __launch_bounds__.
  - id: library-versions-mixed
    match: '[Cc]ompiled +against (?P<wanted>.{1,40}?) but (?:running against|found runtime version) (?P<has>[^)]{1,40}\d)|requires version (?P<wanted_2>[\d.]+ of the Protocol Buffer runtime) library, but the installed version is (?P<has_2>[\d.]*\d)|JPEG library version: library is (?P<has_3>\d+), caller expects (?P<wanted_3>\d+)|requested API version \[(?P<wanted_4>\d+)\] is not available, only API versions \[\d+, (?P<has_4>\d+)|given version \[(?P<wanted_5>\d+)\] is not supported.{0,30} to (?P<has_5>\d+)|compiled against version (?P<wanted_6>[\d.]+ of the Protocol Buffer runtime) library, which is not compatible with the installed version \((?P<has_6>[\d.]*\d)'
    examples: ['Error Code 1: Myelin (Compiled against cuBLASLt 11.5.2.0 but running against cuBLASLt 11.5.1.0.)']
    cause: 'The program loaded another version of a library than it was built with: {has}, in place of {wanted}.'
    fix: Remove the second copy from LD_LIBRARY_PATH, or use a build for the installed one. `ldd` shows which is found.
  - id: nvrtc-foreign
    match: 'nvrtc: error: (?:failed to open libnvrtc-builtins|invalid value for --gpu-architecture)|SM version not supported in this NVRTC'
    examples: ['RuntimeError: nvrtc: error: failed to open libnvrtc-builtins.so.11.1.']
    cause: The program was built for another CUDA, whose run-time compiler is absent or does not know this GPU.
    fix: Install the build for this JetPack's CUDA.
