# Compiling
format: 1
messages:
  - id: board-only-library
    match: (?P<library>lib(?:nvdla|nvmedia|nvos|EGL)[\w.]*), needed by \S+, not found
    examples: ["ld: warning: libnvdla_compiler.so, needed by /pdk_files/tensorrt/lib/libnvinfer.so, not found (try using -rpath or -rpath-link)"]
    survivable: true
    cause: TensorRT needs {library}, which exists only on the board, and the linker looked for it.
    fix: On a board, install it (nvidia-l4t-dla-compiler); for `docker build`, make nvidia the default runtime. To cross-compile, link with -Wl,--allow-shlib-undefined, or let `jetfarm build --target {target}` link.
  - id: library-not-on-line
    match: '(?P<library>lib[\w.+-]+): error adding symbols: DSO missing from command line'
    examples: ['ld: /lib/libgstvideo-1.0.so.0: error adding symbols: DSO missing from command line']
    cause: '{library} has a symbol that the program needs, and is not on the link line.'
    fix: Add it with -l, after the objects.
  - id: link-dependency-missing
    match: (?P<library>lib(?!nvdla|nvmedia|nvos|EGL)[\w.+-]+), needed by (?P<user>\S+), not found
    examples: ['ld: warning: libcudnn.so.7, needed by /usr/lib/libnvinfer.so, not found (try using -rpath or -rpath-link)']
    cause: The linker did not find {library}, which {user} needs.
    fix: Install that version, or name its folder with -Wl,-rpath-link.
    with: undefined-reference
  - id: hollow-image
    match: "cicc: (?:command )?not found|/proc/device-tree/compatible: No such file"
    examples: ["/bin/sh: 1: cicc: not found", "cat: /proc/device-tree/compatible: No such file or directory"]
    cause: An L4T image borrows CUDA and TensorRT from a Jetson, so it is hollow on a PC and in `docker build`.
    fix: "`jetfarm toolchain --target {target}` makes a builder that needs no board."
  - id: emulator-crash
    match: "qemu: uncaught target signal"
    examples: ["qemu: uncaught target signal 11 (Segmentation fault) - core dumped"]
    cause: A program crashed under qemu. The fault may be the emulator's.
    fix: Cross-compile with `jetfarm build`, which emulates nothing. For a crash on an emulated board, try a real one.
  - id: noexcept
    match: 'looser (?:throw specifier|exception specification)|exception specification for virtual function .{0,300} is incompatible with|exception specification of overriding function is more lax|error: +overriding .virtual .{0,300}nvinfer1::.{0,300}noexcept'
    examples:
      - "error: looser throw specifier for 'virtual void torch2trt::InterpolatePlugin::terminate()'"
      - 'tensorNet.h(617): error: exception specification for virtual function "tensorNet::Profiler::reportLayerTime" is incompatible with that of overridden function "nvinfer1::IProfiler::reportLayerTime"'
    cause: The code was written for TensorRT 7 or earlier. TensorRT 8 made the methods of plugins, loggers and profilers noexcept.
    fix: Add noexcept to the overrides, or port the kernel to the kit (`jetfarm plugin.new`), which fits every release.
  - id: tensorrt-not-linked
    match: cannot find -lnv(?:infer(?:_plugin)?|onnxparser)\b
    examples: ['/usr/bin/ld: cannot find -lnvinfer']
    cause: The linker did not find TensorRT's libraries. They are not installed, or their folder is not on the link line.
    fix: Install libnvinfer-dev and its like, or add their folder with -L; LD_LIBRARY_PATH does not serve the linker. `jetfarm build --target {target}` brings them.
  - id: nvparsers-gone
    match: cannot find -lnv(?:caffe_?)?parsers?
    examples: ["/usr/bin/ld: cannot find -lnvparsers"]
    cause: The linker did not find the library of the UFF and Caffe parsers. TensorRT 10 has none; an older one names it libnvparsers, or is not installed where the linker looks.
    fix: Remove it from the link line; a plugin rarely uses it. Otherwise install libnvparsers-dev, and link -lnvparsers, with its folder after -L.
  - id: cub-missing
    match: "cub/[\\w/]+\\.cuh: No such file"
    examples: ["fatal error: cub/device/device_radix_sort.cuh: No such file or directory"]
    cause: CUB is not on the include path before CUDA 11.
    fix: "`jetfarm build --target {target}` adds it for a plugin that includes it."
  - id: gcc-too-new
    match: gcc versions later than \d+ are not supported|version of \S+ \([\d.]+\) is greater than the maximum required version by CUDA
    examples: ["#error -- unsupported GNU version! gcc versions later than 8 are not supported!"]
    cause: This g++ is too new for this nvcc ({found}).
    fix: Pass an older one with -ccbin. `jetfarm build --target {target}` pairs nvcc with the board's own g++.
  - id: make-killed
    match: '\] Error 137\b|(?:^|: )Killed$'
    examples: ['make[2]: *** [a.cu.o] Error 137']
    cause: The compiler was killed, since memory ran out.
    fix: Compile with -j1 and add swap, or cross-compile with `jetfarm build --target {target}`.
    with: compiling
  - id: compiler-killed
    match: 'Killed \(program \w+\)|Killed signal terminated program|cc1(?:plus)?: out of memory allocating|virtual memory exhausted|died due to signal 9'
    examples: ["c++: internal compiler error: Killed (program cc1plus)"]
    cause: The compiler ran out of memory.
    fix: Compile with -j1 and add swap, or cross-compile with `jetfarm build --target {target}`.
  - id: empty-sm
    match: Unsupported gpu architecture '(?:compute|sm)_'
    examples: ["nvcc fatal   : Unsupported gpu architecture 'compute_'"]
    cause: The variable that should give nvcc the GPU's architecture is empty.
    fix: Set it to the number that `jetfarm targets --target {target}` shows, and run CMake or make again.
  - id: unsupported-sm
    match: Unsupported gpu architecture '(?P<name>\w+)'|Value '(?P<name_2>sm_\d+)' is not defined for option
    examples: ["nvcc fatal   : Unsupported gpu architecture 'compute_75'"]
    cause: This nvcc does not know {name}.
    fix: Keep only the board's own architecture in the flags; `jetfarm targets --target {target}` shows it. `jetfarm build --target {target}` sets it for you.
  - id: nvcc-missing
    match: 'nvcc: (?:command |Command )?not found|nvcc''?: No such file|No CMAKE_CUDA_COMPILER could be found|CUDA_TOOLKIT_ROOT_DIR not found|Specify CUDA_TOOLKIT_ROOT_DIR|nvcc not in path|Failed to find nvcc|Failed to detect a default CUDA architecture|CUDA_HOME environment variable is not set|/nvcc'' failed: No such file|Path to libdevice library not specified'
    examples:
      - "make: nvcc: Command not found"
      - "No CMAKE_CUDA_COMPILER could be found."
    cause: nvcc or its toolkit was not found. JetPack does not put it on the PATH.
    fix: Add /usr/local/cuda/bin to PATH, and install nvidia-jetpack if that folder is absent. A torch without CUDA finds no CUDA_HOME either.
  - id: cuda-ver-unset
    match: CUDA_VER is not set
    examples: ["Makefile:26: *** \"CUDA_VER is not set\".  Stop."]
    cause: DeepStream's Makefiles need CUDA_VER.
    fix: Run `CUDA_VER=X.Y make`, with the CUDA version that `jetfarm targets --target {target}` shows.
  - id: x86-code
    match: 'error: .?(?P<name>__m(?:128|256)\w*|_mm\d*_\w+).? (?:was not declared|does not name)|unknown type name .(?P<name_2>__m(?:128|256)\w*)|fatal error: ?(?P<name_3>\w{1,3}mmintrin\.h|x86intrin\.h|cpuid\.h|sys/io\.h): No such|Error: unknown mnemonic `(?P<name_4>pause|cpuid|rdtsc)''|(?P<name_5>impossible constraint) in ''asm'''
    examples:
      - 'error: ''__m128'' was not declared in this scope'
      - 'fatal error: immintrin.h: No such file or directory'
    cause: The code has parts for x86 ({name}), and the board is aarch64.
    fix: Switch the project's SSE and AVX code off, or port it to NEON.
  - id: cpp-standard
    match: 'error: .(?:make_unique|filesystem|optional|string_view|clamp). (?:is not a member of|in namespace) .std|requires compiler and library support for the ISO C\+\+|Value ''c\+\+\d\d'' is not defined for option|requires the language dialect|C\+\+\d\d or later compatible compiler is required|fatal error: (?:filesystem|optional|string_view|variant|charconv): No such|error: .\w+. in namespace .std. does not name'
    examples: ["error: 'make_unique' is not a member of 'std'"]
    cause: The code needs a later C++ standard than the build uses or this g++ has, or lacks a standard include.
    fix: Raise -std, or add the include. nvcc 10.2 stops at C++14, so keep later features out of .cu files.
  - id: header-case
    match: 'fatal error: (?P<name>(?!NvInfer\.h)(?i:nvinfer\.h)): No such file'
    examples: ['plugin.h:35:10: fatal error: Nvinfer.h: No such file or directory']
    cause: The source includes {name}. The file is NvInfer.h, and Linux tells the two apart.
    fix: Correct the include.
  - id: old-parser-header
    match: '(?P<name>Nv(?:Caffe|Uff)Parser\.h|NvUtils\.h): No such file'
    examples: ["fatal error: NvCaffeParser.h: No such file or directory"]
    cause: '{name} was not found. TensorRT 10 removed it, with the UFF and Caffe parsers; before that, it is in libnvparsers-dev.'
    fix: For TensorRT 10, use a version of the program for it, or remove the include. Otherwise install that package.
    fix_before:
      10.0: Install libnvparsers-dev and libnvinfer-dev.
  - id: safety-header-missing
    match: '(?P<name>NvInfer(?:Safe|Consistency)\w*\.h): No such file'
    examples: ['fatal error: NvInferSafeRuntime.h: No such file or directory']
    cause: '{name} belongs to TensorRT''s safety runtime, which the ordinary packages lack.'
    fix: Use the source's branch for the installed TensorRT, or remove the include.
  - id: nvidia-header-missing
    match: '(?P<name>(?:NvInfer\w*|NvOnnx\w+|cuda\w*|cublas\w*|cudnn\w*)\.h) ?: ?No such file'
    examples:
      - "gstUtility.h:30:10: fatal error: NvInfer.h: No such file or directory"
      - "src/cpp/cuda.hpp:14:10: fatal error: cuda.h: No such file or directory"
    cause: '{name} is not installed, is not on the include path, or belongs to another release.'
    fix: Install nvidia-jetpack, and add /usr/local/cuda/include, or an unpacked TensorRT's, to the include path (CPATH, for pip; DeepStream's Makefiles need the right CUDA_VER). `jetfarm build --target {target}` brings all of them.
  - id: deepstream-sample-header
    match: 'fatal error: (?P<name>deepstream_\w+\.h): No such file'
    examples: ['fatal error: deepstream_app.h: No such file or directory']
    cause: '{name} is one of DeepStream''s sample sources, and the Makefile expects to lie among those of its version.'
    fix: Build under sources/apps/sample_apps, or add its deepstream-app and apps-common/includes folders with -I.
  - id: deepstream-header-missing
    match: '\b(?P<name>(?:gst)?nvds[\w-]*\.h|nvbufsurf\w+\.h): No such file'
    examples: ['parser.cpp:24:10: fatal error: nvdsinfer_custom_impl.h: No such file or directory']
    cause: DeepStream's header {name} is not on the include path.
    fix: Add -I/opt/nvidia/deepstream/deepstream/sources/includes. With jetfarm, list deepstream under `packages`.
  - id: python-header-missing
    match: 'fatal error: Python\.h: No such file'
    examples: ['module.c:9:10: fatal error: Python.h: No such file or directory']
    cause: This Python's development headers are not installed.
    fix: Install its -dev package, such as python3-dev or python3.8-dev.
  - id: torch-header-missing
    match: 'fatal error: (?P<name>(?:THC?|ATen|c10)/\S+): No such file'
    examples: ['fatal error: THC/THC.h: No such file or directory']
    cause: The installed torch has no header {name}. The source is for another version of torch.
    fix: Check out the release of the project, such as torchvision, that belongs to this torch.
  - id: jetson-header-missing
    match: 'fatal error: (?P<name>jetson-(?:utils|inference)/\S+): No such file'
    examples: ['fatal error: jetson-utils/videoSource.h: No such file or directory']
    cause: '{name} was not found. jetson-inference is not installed, or is older than this code needs.'
    fix: Update jetson-inference with its submodules, build it, and run `sudo make install`.
  - id: opencv-module-missing
    match: 'fatal error: (?P<name>opencv2/(?:dnn|cuda|gpu|xfeatures2d|ximgproc|aruco|tracking|freetype|face)\S*): No such file'
    examples: ['fatal error: opencv2/cudaarithm.hpp: No such file or directory']
    cause: '{name} was not found. Usually the installed OpenCV lacks that module, as JetPack''s lacks those for CUDA and of contrib.'
    fix: Use an OpenCV that has the module. If this one does, add its folder with `pkg-config --cflags opencv4`.
  - id: opencv-header-missing
    match: 'fatal error: (?P<name>opencv2?/\S+): No such file'
    examples: ['fatal error: opencv2/opencv.hpp: No such file or directory']
    cause: OpenCV's header {name} was not found. OpenCV 4 keeps them in /usr/include/opencv4.
    fix: Install libopencv-dev, and use `pkg-config --cflags opencv4`. With jetfarm, list the package under `packages`.
  - id: xlocale-missing
    match: 'fatal error: xlocale\.h: No such file'
    examples: ['numpyos.c:18:10: fatal error: xlocale.h: No such file or directory']
    cause: An old NumPy is built from source, and includes xlocale.h, which glibc 2.26 removed.
    fix: Upgrade pip, so that it finds a wheel, or install a later NumPy first.
  - id: eigen-header-missing
    match: 'fatal error: (?P<name>Eigen/\w+): No such file'
    examples: ['fatal error: Eigen/Core: No such file or directory']
    cause: '{name} was not found. Ubuntu keeps Eigen''s headers in /usr/include/eigen3.'
    fix: Install libeigen3-dev, and add that folder with -I. With jetfarm, list the package under `packages`.
  - id: protoc-mismatch
    match: 'This file was generated by an? (?:older|newer) version of protoc|google/protobuf/port_def\.inc: No such file'
    examples: ['onnx-ml.pb.h:17:2: error: #error This file was generated by an older version of protoc which is']
    cause: The .pb.h files were made by another protoc than the one whose headers are installed.
    fix: Make them again with the installed protoc, and keep only one Protobuf.
  - id: cub-too-new
    match: 'fatal error: (?P<name>nv/target|cuda/std/\w+): No such file'
    examples: ['fatal error: nv/target: No such file or directory']
    cause: '{name} belongs to a later CUDA than the one that compiles, or its CCCL package is not installed. Usually CUB or Thrust is too new.'
    fix: Use the CUB that the project pins or CUDA's own, or install this CUDA's cuda-cccl.
  - id: gstreamer-header-missing
    match: 'fatal error: (?P<name>gst/\S+|glib\.h|json-glib/\S+): No such file'
    examples: ['fatal error: gst/gst.h: No such file or directory']
    cause: '{name} was not found. Its package is not installed, or pkg-config gave no flags, since another package of the same call is missing.'
    fix: Install the part of GStreamer that has it (libgstreamer1.0-dev, libgstreamer-plugins-base1.0-dev or -bad1.0-dev, libgstrtspserver-1.0-dev), and any package that pkg-config names.
  - id: header-missing
    match: '(?:fatal error|致命错误)[:：] ?(?P<name>\S+): No such file'
    examples: ["fatal error: zlib.h: No such file or directory"]
    cause: The header {name} was not found.
    fix: Install its -dev package, or add its folder with -I; for the project's own, update the Git submodules. With jetfarm, list the package under `packages`.
  - id: link-library-foreign
    match: skipping incompatible (?P<library>\S+) wh(?:en|ile) searching
    examples: ["/usr/bin/ld: skipping incompatible /usr/local/lib/libmvnc.so when searching for -lmvnc"]
    cause: '{library} was built for another CPU than the linker''s, which found no other.'
    fix: 'Use a compiler and libraries for the same CPU: aarch64, for a Jetson.'
    with: link-library-missing
  - id: library-not-configured
    match: 'No rule to make target .(?:\S*/)?(?P<name>\w+)-NOTFOUND|(?:cannot find -l|error: )(?P<name_2>\w+)-NOTFOUND'
    examples: ['make[3]: *** No rule to make target ''nvinfer_LIB_PATH-NOTFOUND'', needed by ''out/libnvinfer_plugin.so''.  Stop.']
    cause: CMake did not find {name} when it configured the build.
    fix: 'Install that library, or name its folder (TensorRT OSS: -DTRT_LIB_DIR=/usr/lib/aarch64-linux-gnu), and run CMake again in an empty folder.'
  - id: link-library-missing
    match: (?:cannot find|could not find|找不到) -l(?P<name>[\w.+:-]*\w)
    examples: ["/usr/bin/ld: cannot find -lcudart"]
    cause: The linker did not find the library {name}.
    fix: Install its -dev package, or add its folder with -L; CUDA's is /usr/local/cuda/lib64. If it is the project's own, find out why it was not built first.
    cases:
      nvbuf_utils:
        cause: The linker did not find nvbuf_utils. It is one of the board's own drivers, and absent on a PC, in `docker build` and in later JetPacks.
        fix: Add -L/usr/lib/aarch64-linux-gnu/tegra, port the code to NvBufSurface, or build jetson-utils with -DENABLE_NVMM=OFF.
      vpi:
        cause: The linker did not find vpi, which is a target of CMake's that jetson-inference names.
        fix: Call find_package(VPI) before linking, and install VPI's -dev package.
      myelin:
        cause: The linker did not find Myelin, which only TensorRT 7 has.
        fix: Remove it from the link line, or use the project's branch for this TensorRT.
      npymath:
        cause: The linker did not find npymath, NumPy's static library.
        fix: Add that Python's numpy/core/lib, or numpy/_core/lib, to LIBRARY_PATH; or remove npymath from the link line.
  - id: link-wrong-cpu
    match: '(?i:file in wrong format)|Relocations in generic ELF|Exec format error|exec format error|cannot execute binary file|ld-linux-x86-64\.so\.2''?: No such file'
    examples:
      - 'libnvinfer.so: error adding symbols: file in wrong format'
      - 'libcudnn.so: error adding symbols: File in wrong format'
    cause: A file was built for another CPU, such as x86-64.
    fix: Use its aarch64 build. `jetfarm build --target {target}` compiles for the board.
  - id: driver-symbols
    match: 'undefined reference to .(?:nvdla::|NvRm|NvMedia|NvOs)|libnvmedia\w*\.so: undefined reference to'
    examples: ["libnvinfer.so: undefined reference to `nvdla::createWisdom()'"]
    cause: TensorRT and CUDA need the board's own drivers. The linker did not find them, as in `docker build`, or they are of another L4T.
    fix: On the board, install the TensorRT of its own L4T. For `docker build`, make nvidia the default runtime. To cross-compile, link with -Wl,--allow-shlib-undefined, or let `jetfarm build --target {target}` link.
  - id: libstdcxx-too-old
    match: undefined reference to (?!symbol).{1,400}@(?P<version>(?:GLIBCXX|CXXABI|GLIBC)_[\d.]*\d)'
    examples: ['libopencv_core.so: undefined reference to `std::__throw_bad_array_new_length()@GLIBCXX_3.4.29''']
    cause: A prebuilt library needs {version}, and the linker's system libraries are older.
    fix: Use a build for this system in place of it, often conda's, or a newer g++.
  - id: library-dependency-unlinked
    match: '(?P<user>lib[\w+-]+\.so[\d.]*): undefined reference to .(?P<symbol>\w+)@+(?P<library>[\w.+-]*\w)'
    examples: ['libnvinfer.so: undefined reference to `cudnnCreate@libcudnn.so.8''']
    cause: '{user} needs {symbol} of {library}, and the linker found no such library, or another version of it.'
    fix: Install that version for the board's CPU, and name its folder with -Wl,-rpath-link. To cross-compile, link with -Wl,--allow-shlib-undefined.
  - id: string-abi
    match: undefined reference to [`']?(?P<symbol>(?!std::)[\w:~]{1,100})\([^']{0,200}std::string\b
    examples: ['undefined reference to `pangolin::Split(std::string const&, char)''']
    cause: The linker found no {symbol} that takes the old std::string. Usually the code and the library differ in _GLIBCXX_USE_CXX11_ABI.
    fix: Compile both with the same value, which on a Jetson is 1, and check that the library is linked.
  - id: cuda-not-linked
    match: undefined reference to (?:symbol )?[`']?(?P<symbol>(?:__)?cuda(?:Mem|Malloc|Free|Stream|Event|Get|Set|Device|Launch|Register|Peek|Host|Push|Pop)\w*)
    examples: ['main.cpp:(.text+0x1c): undefined reference to `cudaMemcpy''']
    cause: 'The linker found no {symbol}: the CUDA runtime is not linked, or not found.'
    fix: Add -L/usr/local/cuda/lib64 -lcudart, after the objects. `jetfarm build --target {target}` does so.
  - id: opencv-not-linked
    match: undefined reference to (?:symbol )?[`']?(?P<symbol>cv::[\w:~]+)
    examples: ['undefined reference to `cv::cuda::resize(cv::_InputArray const&)''']
    cause: 'The linker found no {symbol}: its OpenCV module is not linked, or is of another version or build than the headers.'
    fix: Link the module, from the OpenCV whose headers are used. JetPack's has no cv::cuda.
  - id: myelin-not-linked
    match: undefined reference to .(?P<symbol>myelin\w+)
    examples: ['error: undefined reference to ''myelinBinaryGraphCreate''']
    cause: TensorRT 7 needs its Myelin libraries, and the linker found no {symbol}.
    fix: Link libmyelin of the same TensorRT; with the static libnvinfer, all of libmyelin_*_static.a.
  - id: ort-provider-not-linked
    match: (?:undefined (?:reference to|symbol:) .?|对')OrtSessionOptionsAppendExecutionProvider_(?P<name>CUDA|Tensorrt)
    examples: ['undefined reference to `OrtSessionOptionsAppendExecutionProvider_CUDA''']
    cause: The onnxruntime that is linked was built without its {name} provider.
    fix: Link a GPU build for this JetPack, or remove the call.
  - id: tensorrt-symbol-missing
    match: undefined reference to .(?P<symbol>nvinfer1::plugin::\w+|create\w+_INTERNAL|initLibNvInferPlugins|getPluginRegistry|nv(?:caffeparser1|uffparser|onnxparser)::\w+|create\w+Plugin\b)
    examples: ['main.cpp:(.text+0x1c): undefined reference to `createInferRuntime_INTERNAL''']
    cause: The linker found no {symbol}. That part of TensorRT is not linked, or is of another release than the code or the headers.
    fix: Link nvinfer, nvinfer_plugin and the parser after the objects, all of the headers' release.
  - id: sample-logger-missing
    match: undefined reference to .(?P<symbol>(?:sample::)?gLog\w+)
    examples: ['buffers.h:447: undefined reference to `sample::gLogError''']
    cause: '{symbol} belongs to the logger of TensorRT''s samples, which is in no library.'
    fix: Compile samples/common/logger.cpp into the program.
  - id: library-dependency-foreign
    match: '/(?:usr|opt|lib|\w*conda\d?)/\S*?(?P<user>lib[\w+.-]+\.so[\d.]*): undefined reference to .(?P<symbol>[^'']{1,120})'
    examples: ['/usr/local/lib/libgstbase-1.0.so.0: undefined reference to `gst_element_message_full_with_details''']
    cause: '{user} needs {symbol}. A library that it depends on is absent, or another version was found, often conda''s or one in /usr/local.'
    fix: '`ldd -r` on it shows which. Install both from one release, and configure outside conda, in an empty folder.'
  - id: undefined-reference
    match: undefined reference to (?:symbol )?[`'"]?(?P<symbol>[^']{1,120})|对'(?P<symbol_2>[^']{1,120})[^']{0,400}'未定义的引用|referencia a `(?P<symbol_3>[^']{1,120})' sin definir
    examples: ['main.cpp:(.text+0x1c): undefined reference to `google::LogMessage::stream()''']
    cause: The linker found no definition of {symbol}.
    fix: Link the library that defines it, after the objects, and of the same version as the headers.
  - id: protobuf-compiler
    match: Protobuf compiler not found|Could NOT find Protobuf
    examples: ["Could NOT find Protobuf (missing: Protobuf_INCLUDE_DIR)"]
    cause: The build needs Protobuf's compiler and headers.
    fix: Install protobuf-compiler, libprotoc-dev and libprotobuf-dev.
  - id: cmake-too-old
    match: CMake (?P<version>[\d.]*\d) or higher is required
    examples: ["CMake 3.13 or higher is required.  You are running version 3.10.2"]
    cause: The project needs CMake {version}.
    fix: Install a newer one with `pip3 install 'cmake<4'`. `jetfarm build --target {target}` has one.
  - id: cmake-version
    match: '(?<!-- )Could NOT find (?P<name>\w+): Found unsuitable version "(?P<has>[\d.]+)", but required is (?:exact version|at least) "(?P<wanted>[\d.]+)"'
    examples: ['Could NOT find CUDA: Found unsuitable version "10.2", but required is exact version "10.1" (found /usr/local/cuda)']
    cause: The build asks for {name} {wanted}, and {has} is installed.
    fix: 'See the call stack for who asks. If it is OpenCV, that was built for another CUDA: use one built for this JetPack.'
  - id: cublas-device
    match: CUDA_cublas_device_LIBRARY \(ADVANCED\)
    examples: ['CUDA_cublas_device_LIBRARY (ADVANCED)']
    cause: 'This CMake is too old for CUDA 10: it looks for cublas_device, which CUDA removed.'
    fix: Install a newer one with `pip3 install 'cmake<4'`. `jetfarm build --target {target}` has one.
  - id: cmake-lacks-cuda-module
    match: By not providing \"FindCUDAToolkit\.cmake\"
    examples: ['By not providing "FindCUDAToolkit.cmake" in CMAKE_MODULE_PATH this project has asked CMake to find a package']
    cause: The project needs FindCUDAToolkit, which came with CMake 3.17.
    fix: Install a newer one with `pip3 install 'cmake<4'`. `jetfarm build --target {target}` has one.
  - id: pkg-config-package
    match: Package (?P<name>\S+) was not found in the pkg-config
    examples: ['Package gstreamer-1.0 was not found in the pkg-config search path.']
    cause: pkg-config does not know {name}.
    fix: Install its -dev package, or add its .pc file's folder to PKG_CONFIG_PATH. With jetfarm, list the package under `packages`.
    cases:
      opencv:
        cause: pkg-config does not know opencv. OpenCV 4, from JetPack 4.3 on, is called opencv4.
        fix: Write opencv4 in the Makefile, and install libopencv-dev.
  - id: cmake-npp
    match: 'set to NOTFOUND\..{0,200}files: (?P<name>CUDA_npp\w+)'
    examples: ['CMake Error: variables are set to NOTFOUND. Please set them in the CMake files: CUDA_nppi_LIBRARY']
    cause: CMake did not find {name}. The project expects another CUDA's set of NPP libraries, or NPP is not installed.
    fix: Use a version of the project, or of CMake, that fits this CUDA.
  - id: cmake-stale-package
    match: The imported target \"(?P<name>[^\"]+)\" references the file
    examples: ['CMake Error at OpenCVModules.cmake:192 (message): The imported target "opencv_shape" references the file']
    cause: The CMake files of {name} are left from an install whose libraries are gone.
    fix: Install that package again, or point its _DIR variable at a whole install.
  - id: cmake-cuda-not-loaded
    match: Unknown CMake command \"(?P<name>(?i:cuda_\w+))\"
    examples: ['CMake Error at CMakeLists.txt:4 (cuda_add_library): Unknown CMake command "cuda_add_library".']
    cause: '{name} comes from FindCUDA, which is not loaded before this line.'
    fix: Put find_package(CUDA REQUIRED) before it.
  - id: cmake-package
    match: 'Could not find a (?:package configuration file provided by|configuration file for package) "(?P<name>[^"]+)|set to NOTFOUND\.(?: Please set .{0,100}? files: (?:\S*/)?(?P<name_2>\w+))|CMake Error.{0,200}Could NOT find (?P<name_3>\w+)|links to target "(?P<name_4>[^"]+)" but the target was not found|Could not find (?P<name_5>\w+) using the following (?:names|files)'
    examples:
      - 'Could not find a package configuration file provided by "OpenCV" with any'
      - 'CMake Error: The following variables are used in this project, but they are set to NOTFOUND. Please set them or make sure they are set and tested correctly in the CMake files: CUDA_nvinfer_LIBRARY'
    cause: The build did not find {name}.
    fix: Install its -dev package, or name its folder in CMAKE_PREFIX_PATH. With jetfarm, list the package under `packages`.
    cases:
      TENSORRT_LIBRARY_MYELIN:
        cause: CMake did not find Myelin, which only TensorRT 7 has.
        fix: Use the project's branch for the installed TensorRT. With TensorRT 7, name its lib folder.
  - id: tensorrt-header-empty
    match: '(?:namespace .nvinfer1. has no member (?:class )?.(?P<name>ILogger|Dims3?|DataType|ICudaEngine|IRuntime|IExecutionContext)\b|.(?P<name_2>ILogger|Dims3?|DataType|ICudaEngine|IRuntime|IExecutionContext). (?:is not a member of|in namespace) .nvinfer1\b)|error: .(?P<name_3>nvinfer1). (?:has not been declared|does not name a type|is not a namespace)'
    examples: ['tensorNet.h(726): error: namespace "nvinfer1" has no member "IRuntime"']
    cause: TensorRT declares {name} from version 4 on. So NvInfer.h is not included, is older, or is empty, as in a JetPack 4 container without NVIDIA's runtime.
    fix: Include it, and check its size. Run a container with --runtime nvidia; for `docker build`, make that the default runtime.
  - id: cpp-api-changed
    match: 'error.{0,40}nvinfer1::.{0,80}(?:has no member|is protected|is private|abstract)|error.{0,80}(?:is not a member of|in namespace) .nvinfer1|error.{0,60}abstract (?:class )?type .nvinfer1|(?:enqueue|nvinfer1::).{0,200}marked .override., but does not override|error: namespace .nvinfer1. has no member|error.{0,12}.I(?:Plugin\w*|Builder\w*). (?:does not name a type|was not declared|has not been declared)|error.{0,12}''nv(?:infer1|caffeparser1|uffparser|onnxparser)::\w+'' (?:has not been declared|does not name)|error.{0,80}in namespace .nv(?:caffeparser1|uffparser|onnxparser)|error.{0,80}abstract (?:class )?type .[\w:]*Plugin|error: (?:function|class) .nvinfer1::.{0,600}(?:is inaccessible|has no member)'
    examples:
      - "error: 'class nvinfer1::IBuilder' has no member named 'buildEngineWithConfig'"
      - "error: 'IPluginV2DynamicExt' is not a member of 'nvinfer1'"
      - 'common.hpp:266:39: error: ''nvinfer1::DimensionType'' has not been declared'
    cause: The code does not fit the TensorRT headers that it found. Usually it was written for another release, whose C++ API differs.
    fix: Use the project's branch for this board's TensorRT, or port these calls. A plugin on the kit (`jetfarm plugin.new`) fits every release.
  - id: arm-flag
    match: unknown (?:value|architecture|feature modifier) '(?P<flag>[^']+)' for '?-m(?:arch|cpu|tune)|invalid feature modifier.{0,30} in '(?P<flag_2>[^']+)'|unrecognized command.line option .(?P<flag_3>-mf(?:pu|loat-abi)=[\w-]+)
    examples: ['MNNAddBias.S:1:0: error: unknown value ''armv8.2-a+dotprod'' for -march']
    cause: This g++ does not know {flag}. It is too old for it, or that is a flag for 32-bit ARM.
    fix: Remove it, or use -march=armv8-a, which every Jetson runs.
  - id: arm-instruction
    match: selected processor does not support `(?P<name>\w+)
    examples: ['/tmp/cc.s:120: Error: selected processor does not support `fmla v0.8h,v1.8h,v2.8h''']
    cause: The code uses the instruction {name} in a form that the chosen CPU lacks.
    fix: On a Xavier or Orin, pass -march=armv8.2-a+fp16. On a Nano or TX2, switch that code off.
  - id: x86-flag
    match: unrecognized command.line option .(?P<flag>-m(?:avx\w*|sse[\w.]*|fma|f16c|64))
    examples: ["c++: error: unrecognized command line option '-mavx2'"]
    cause: "{flag} is a flag for x86-64, and the board is aarch64."
    fix: Remove it from the build's flags.
  - id: half-needs-sm
    match: identifier "(?P<name>__h(?:add|sub|mul|div|fma|gt|lt|ge|le|eq|ne|neg)\w*)" is undefined|more than one conversion function from "(?:const )?(?P<name_2>__half|half\w*)"|calling a __device__ function\("(?P<name_3>__half\w*)"\) from a __host__
    examples: ['ggml-cuda.cu(1071): error: identifier "__hsub2" is undefined']
    cause: 'FP16 ({name}) is used in a way that this build lacks: nvcc compiles for a GPU before sm_53 too, has it switched off, or is too old.'
    fix: Keep only the board's own architecture in the flags, define no __CUDA_NO_HALF_OPERATORS__, or convert through __half2float and __float2half.
  - id: atomic-needs-sm
    match: no instance of overloaded function \"atomicAdd\"
    examples: ['kernel.cu(45): error: no instance of overloaded function "atomicAdd" matches the argument list']
    cause: atomicAdd lacks this type on a GPU that nvcc compiles for. It takes double from sm_60 on, and half from sm_70.
    fix: Keep only the board's own architecture in the flags. On a Nano or TX2, add in float or use atomicCAS.
  - id: cuda-not-included
    match: 'error: (?:identifier )?.(?P<name>cuda[A-Z]\w+|__half|half). (?:was not declared|is undefined|does not name a type|has not been declared)'
    examples: ["common.hpp:16:23: error: 'cudaSuccess' was not declared in this scope"]
    cause: "The compiler does not know {name}: CUDA's header is not included, or this CUDA is too old for it."
    fix: Include cuda_runtime_api.h, or cuda_fp16.h for half, and check that the code is for this board's CUDA.
  - id: torch-cpp-api
    match: 'error: (?:identifier )?.(?P<name>THC\w+|AT_CHECK|THError|THArgCheck). (?:was not declared|is undefined)|error: .(?P<name_2>\w+). is not a member of .(?:at|c10|torch)\b'
    examples: ['deform_conv_cuda.cpp:301:3: error: ''AT_CHECK'' was not declared in this scope']
    cause: The extension was written for another torch. This one has no {name}.
    fix: 'Use the project''s release for this torch, or port the calls: AT_CHECK is now TORCH_CHECK, and THC is ATen.'
  - id: opencv-api
    match: 'error: .(?:CV_[A-Z_0-9]+|Ipl\w+|Cv[A-Z]\w+). (?:was not declared|does not name a type)|is not a member of .cv\b|cv::\w+. has not been declared'
    examples: ["error: 'CV_LOAD_IMAGE_COLOR' was not declared in this scope"]
    cause: The code was written for another version or build of OpenCV.
    fix: Use OpenCV 4's names, such as cv::IMREAD_COLOR, or build against the version and modules that the project names.
  - id: cmake-cache
    match: does not match the source "[^"]+" used to generate cache|is different than the directory \S+ where CMakeCache\.txt was created|Does not match the generator used previously
    examples: ['CMake Error: The source "/a/CMakeLists.txt" does not match the source "/b/CMakeLists.txt" used to generate cache.']
    cause: The build folder was configured for another source folder or generator.
    fix: Delete the build folder, and run CMake again.
  - id: download-changed
    match: Hash mismatch, removing|DOWNLOAD HASH mismatch|THESE PACKAGES DO NOT MATCH THE HASHES|Hash Sum mismatch|Checksum was \w+ but wanted
    examples: ['-- Hash mismatch, removing...']
    cause: A download does not have the checksum that was expected. It is incomplete, or the file changed on its server.
    fix: Delete it, and try again. If that repeats, take a later version of the project.
  - id: compiler-unusable
    match: 'The (?P<name>C|CXX|C\+\+|CUDA) compiler .{0,200}is not able to compile a simple test program|No CMAKE_(?P<name_2>C|CXX|Fortran)_COMPILER could be found|The CMAKE_(?P<name_3>\w+)_COMPILER: .{0,200} is not a full path'
    examples: ['CMake Error at CMakeLists.txt:12 (project): No CMAKE_C_COMPILER could be found.']
    cause: CMake has no {name} compiler that works. It is not at its path, or fails on a test program.
    fix: Install it or correct its path, and delete CMakeCache.txt. nvcc also fails with a g++ that is too new for it.
    survivable: true
  - id: cuda-architectures
    match: CMAKE_CUDA_ARCHITECTURES must be (?:valid|non-empty) if set|CUDA_ARCHITECTURES is empty for target|Unknown CUDA [Aa]rch(?:itecture)?\b|None of the provided CUDA architectures
    examples: ['ValueError: Unknown CUDA arch (8.7) or GPU not supported']
    cause: The build's list of GPU architectures is empty, or has one that this CUDA, CMake or torch does not know.
    fix: Set CMAKE_CUDA_ARCHITECTURES or TORCH_CUDA_ARCH_LIST to the board's own, which `jetfarm targets --target {target}` shows.
  - id: install-file-missing
    match: file INSTALL cannot find \"(?P<name>[^\"]+)
    examples: ['CMake Error at cmake_install.cmake:89 (file): file INSTALL cannot find "/build/lib/a.so"']
    cause: The install step lacks {name}, which was not built or not checked out.
    fix: Finish the build without errors, or clone again with --recursive.
  - id: source-missing
    match: 'Cannot find source file: (?P<name>\S+)'
    examples: ['CMake Error at CMakeLists.txt:11 (add_executable): Cannot find source file: src/main.cc']
    cause: CMakeLists.txt names {name}, and the checkout has no such file.
    fix: If the file was moved or removed, correct CMakeLists.txt. If it is a submodule's, run `git submodule update --init --recursive`.
  - id: submodule-missing
    match: 'does not contain a CMakeLists\.txt file|add_subdirectory given source "[^"]+" which is not an existing'
    examples: ['CMake Error at CMakeLists.txt:120 (add_subdirectory): add_subdirectory given source "utils" which is not an existing directory.']
    cause: A folder of the project is empty or absent, usually a Git submodule.
    fix: Run `git submodule update --init --recursive`.
  - id: glibc-too-new-for-nvcc
    match: '/usr/include/string\.h:\d+:\d+: error: .memcpy. was not declared'
    examples: ['/usr/include/string.h:652:42: error: ''memcpy'' was not declared in this scope']
    cause: nvcc of CUDA 7.5 or earlier cannot read this glibc's string.h.
    fix: Add -D_FORCE_INLINES, or use a later CUDA.
  - id: neon-in-nvcc
    match: 'arm_neon\.h\(\d+\): error|identifier "__fp16" is undefined'
    examples: ['/usr/lib/gcc/aarch64-linux-gnu/5/include/arm_neon.h(38): error: identifier "__Int8x8_t" is undefined']
    cause: nvcc cannot read ARM's own types, as in this g++'s arm_neon.h.
    fix: Keep headers that use NEON out of .cu files; for Eigen, define EIGEN_DONT_VECTORIZE.
  - id: object-damaged
    match: '(?P<name>[\w.+-]{1,100}): file not recognized: [Ff]ile (?:truncated|format not recognized)'
    examples: ['test.cc.o: file not recognized: File truncated']
    cause: '{name} is cut short or is no object file, as after a build that was interrupted.'
    fix: Delete it, and build again.
  - id: cmake-too-new
    match: Compatibility with CMake < 3\.5 has been removed
    examples: ['Compatibility with CMake < 3.5 has been removed from CMake.']
    cause: CMake 4 refuses a project that asks for a version below 3.5.
    fix: Pass -DCMAKE_POLICY_VERSION_MINIMUM=3.5, or install 'cmake<4'.
  - id: cudnn-api
    match: 'error: .(?:CUDNN_CONVOLUTION_\w+|cudnnGetConvolution\w+Algorithm). (?:undeclared|was not declared)'
    examples: ["layer.c:153:13: error: 'CUDNN_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT' undeclared (first use in this function)"]
    cause: The code was written for cuDNN 7, and uses calls that cuDNN 8 removed.
    fix: Use a version of the project for cuDNN 8, or build it without cuDNN.
  - id: no-makefile
    kind: general
    match: No targets specified and no makefile found
    examples: ['make: *** No targets specified and no makefile found.  Stop.']
    cause: This folder has no Makefile. CMake has not run here, or it failed.
    fix: Run CMake in the build folder, and fix its first error.
  - id: system-library-gone
    match: No rule to make target .(?P<name>/(?:usr|lib|opt)/\S+\.(?:so[\d.]*|a))'
    examples: ['make[2]: *** No rule to make target ''/usr/lib/aarch64-linux-gnu/libGL.so'', needed by ''lib/libopencv_cudev.so''.  Stop.']
    cause: The build names {name}, which is not at that path, or is a dangling link.
    fix: Install its -dev package again, or correct the path or link, and run CMake in an empty folder. JetPack's are in /usr/lib/aarch64-linux-gnu.
  - id: makefiles-incomplete
    kind: general
    match: No rule to make target .CMakeFiles/
    examples: ['make[2]: *** No rule to make target ''CMakeFiles/yolov8.dir/build''.  Stop.']
    cause: CMake's makefiles are incomplete, since its run failed.
    fix: Run it in an empty folder, and fix its first error.
  - id: no-make-target
    kind: general
    match: No rule to make target .(?P<name>[\w-]+)'\. +Stop
    examples: ['make: *** No rule to make target ''install''.  Stop.']
    cause: The Makefile here has no target {name}, or there is no Makefile.
    fix: Go to the build folder, and check that CMake or configure succeeded there.
