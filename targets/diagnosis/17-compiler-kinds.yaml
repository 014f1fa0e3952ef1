# Any other error of a compiler, a linker or CMake
format: 1
messages:
  - id: name-undeclared
    kind: general
    match: '(?<![\w.+-])(?P<place>[\w.+-]{1,100}\.(?:c|cc|cpp|cxx|cu|h|hpp|cuh|inl)(?::\d+|\(\d+\)))(?::\d+)?: (?:fatal )?error:? (?:.(?P<name>[^''"]{1,100}). (?:was not declared|has not been declared|does not name a type|undeclared|is not a member of|in namespace)|identifier "(?P<name_2>\w+)" is undefined|.{0,120} has no member (?:named )?.(?P<name_3>\w+))'
    examples:
      - 'gstCamera.cpp:259:63: error: ''gst_structure_get_list'' was not declared in this scope'
      - 'depthNet.h(190): error: identifier "COLORMAP_VIRIDIS_INVERTED" is undefined'
    cause: '{place} uses {name}, which no header that it includes declares.'
    fix: Use the version of the library that the code was written for, or add the missing include. Update Git submodules too.
  - id: override-mismatch
    kind: general
    match: '(?<![\w.+-])(?P<place>[\w.+-]{1,100}\.(?:cc|cpp|cu|h|hpp|cuh)(?::\d+|\(\d+\)))(?::\d+)?: error: (?:member function declared with "override" does not|not a class or struct name|expected class-name before|.{0,400}marked ''override'', but does not|.{0,80}abstract (?:class )?type)'
    examples: ['yolo_layer.h(65): error: member function declared with "override" does not override a base class member']
    cause: The class at {place} does not fit its base class in the installed headers. For a plugin, the code is for another release of TensorRT.
    fix: Use the project's branch for this board's TensorRT. A plugin on the kit (`jetfarm plugin.new`) fits every release.
  - id: call-mismatch
    kind: general
    match: '(?<![\w.+-])(?P<place>[\w.+-]{1,100}\.(?:c|cc|cpp|cxx|cu|h|hpp|cuh|inl)(?::\d+|\(\d+\)))(?::\d+)?: (?:fatal )?error:? (?P<why>(?:no matching function|no instance of (?:overloaded )?function|too (?:few|many) arguments|cannot convert|invalid conversion|no match for).{0,160})'
    examples: ['net.cpp:41:7: error: no matching function for call to ''cv::Mat::Mat(int)''']
    cause: 'A call or definition at {place} does not fit the headers that were found: {why}'
    fix: Take source and headers from the same version, or port the call.
  - id: warning-as-error
    kind: general
    match: '\[-Werror=(?P<name>[\w=+-]+)\]'
    examples: ['net.cpp:9:5: error: unused variable ''n'' [-Werror=unused-variable]']
    cause: The build treats the warning {name} as an error.
    fix: Add -Wno-error={name}, or remove -Werror.
  - id: toolkit-header-error
    kind: general
    match: '/include/(?:[\w-]+/)?(?P<name>(?:cuda\w+|NvInfer\w*|crt/\w+)\.h)(?:\(\d+\)|:\d+(?::\d+)?): error'
    examples: ['/usr/local/cuda/include/cuda_runtime_api.h(13213): error: attribute "__host__" does not apply here']
    cause: NVIDIA's own {name} does not compile. Usually nvcc and the headers are of different toolkits, the -std is too old, or a macro clashes with it.
    fix: Compare `which nvcc` with the headers' folder, pass -std=c++14, and configure in an empty folder.
  - id: override-unplaced
    kind: general
    match: 'error: (?:member function declared with \"override\" does not|.{0,400}marked .?override., but does not)'
    examples: ['error: member function declared with "override" does not override a base class member']
    cause: A class does not fit its base class in the installed headers. For a plugin, the code is for another release of TensorRT.
    fix: Use the project's branch for this board's TensorRT. A plugin on the kit (`jetfarm plugin.new`) fits every release.
  - id: compile-error
    kind: general
    match: '(?<![\w.+-])(?P<place>[\w.+-]{1,100}\.(?:c|cc|cpp|cxx|cu|h|hpp|cuh|inl)(?::\d+|\(\d+\)))(?::\d+)?: (?:fatal )?error:? (?!\(-?\d|Assertion )(?P<why>.{1,200})'
    examples: ['yololayer.cu(52): error: expected a ";"']
    cause: '{place} does not compile: {why}'
    fix: Fix this first error; later ones often follow from it. Check that the code is for this board's CUDA and TensorRT.
  - id: call-unplaced
    kind: general
    match: 'error: (?P<why>no matching function for call to.{0,160})'
    examples: ['error: no matching function for call to ''detectNet::Create(const char*)''']
    cause: 'A call does not fit the installed headers: {why}'
    fix: Use the version of the library that the code was written for, or port the call.
  - id: compiler-crash
    kind: general
    match: 'internal compiler error: (?P<why>.{1,100})'
    examples: ['c++: internal compiler error: Segmentation fault signal terminated program cc1plus']
    cause: 'The compiler itself crashed: {why}'
    fix: Compile with -j1 and more swap, or with another g++.
  - id: compiler-flag
    kind: general
    match: 'nvcc fatal *: (?P<why>.{1,160})|error: (?P<why_2>unrecognized command.line option .{1,80})'
    examples: ['nvcc fatal   : Cannot compile in the 32-bit mode when the host compiler targets aarch64.']
    cause: 'The compiler refuses the build''s flags: {why}'
    fix: Correct them for this board's compiler. `jetfarm build --target {target}` sets nvcc's for you.
  - id: device-code
    kind: general
    match: '(?:ptxas|nvlink) (?:error|fatal) *: (?P<why>.{1,200})'
    examples: ['ptxas error   : Entry function ''k'' uses too much shared data (0xc100 bytes, 0xc000 max)']
    cause: 'nvcc cannot make the GPU code: {why}'
    fix: A block has 48 kB of static shared memory. A device function from another file needs -rdc=true.
  - id: not-linkable
    kind: general
    match: 'ld(?:\.\w+)?: cannot find (?P<name>\S+): [Ff]ile format not recognized|(?<!\S)(?P<name_2>\S+): file not recognized: Is a directory'
    examples: ['/usr/bin/ld: cannot find /opt/TensorRT/lib: File format not recognized']
    cause: '{name} is on the link line, and is no library. Usually it is a folder.'
    fix: Name the .so file itself, and folders after -L.
  - id: link-error
    kind: general
    match: 'multiple definition of .{1,120}|relocation (?:truncated to fit|R_\w+ against).{1,160}|(?<![\w.+])ld(?:\.\w+)?: (?:read in flex scanner failed|final link failed|cannot open output file|cannot find (?!-l)).{0,160}'
    examples: ['main.cpp:(.bss+0x0): multiple definition of `gLogger''']
    cause: 'The linker stopped: {found}'
    fix: Check the files on the link line. Define each symbol in one file, and compile all of a shared library with -fPIC.
  - id: cython-error
    kind: general
    match: Error compiling Cython file|Cython\.Compiler\.Errors\.CompileError|requires Cython ?>=|\bcython_sources$
    examples: ['Error compiling Cython file:']
    cause: A package is built from source, and does not fit this version of Cython.
    fix: Upgrade pip, so that it finds a wheel. Otherwise install the Cython that the package names, often 'cython<3', and pass --no-build-isolation.
  - id: cmake-no-project
    kind: general
    match: The source directory "[^"]*" does not (?:appear to contain CMakeLists|exist)
    examples: ['CMake Error: The source directory "/home/a" does not appear to contain CMakeLists.txt.']
    cause: CMake was given a folder with no CMakeLists.txt.
    fix: Run it in the project's build folder, with the project's path last.
  - id: cmake-error
    kind: general
    match: 'CMake Error(?: at (?P<place>\S+) \(\w+\)| in (?P<place_2>\S+)): (?!Error generating)(?P<why>\S.{0,200})'
    examples: ['CMake Error at CMakeLists.txt:4 (frobnicate): Unknown CMake command "frobnicate".']
    cause: 'CMake stopped at {place}: {why}'
    fix: Correct that, delete CMakeCache.txt, and run CMake again.
  - id: cmake-stopped
    kind: general
    match: 'CMake Error: (?P<why>(?!The following var|Error )\S.{0,200})'
    examples: ['CMake Error: Could not find CMAKE_ROOT !!!']
    cause: 'CMake stopped: {why}'
    fix: Correct that, delete CMakeCache.txt, and run CMake again.
  - id: makefile-syntax
    kind: general
    match: '(?P<place>\S+:\d+): \*\*\* (?:missing separator|recipe commences)'
    examples: ['Makefile:12: *** missing separator.  Stop.']
    cause: make cannot read {place}. A command must start with a tab.
    fix: Put a tab in place of the spaces.
