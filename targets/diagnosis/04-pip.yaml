# Installing with pip
format: 1
messages:
  - id: no-tegra-wheel
    match: 'TensorRT does not currently build wheels for Tegra|No matching distribution found for (?:nvidia-)?tensorrt|satisfies the requirement (?:nvidia-)?tensorrt|only a placeholder project on PyPI|Failed building wheel for tensorrt|RuntimeError: Bad params$'
    examples: ["RuntimeError: TensorRT does not currently build wheels for Tegra systems"]
    cause: pip found no TensorRT for this machine. It has none for a Jetson.
    fix: "Use JetPack's: install python3-libnvinfer, and make a virtual environment with --system-site-packages."
  - id: index-empty
    match: 'satisfies the requirement (?P<name>pip|setuptools|wheel) \(from versions: (?:none)?\)'
    examples: ['ERROR: Could not find a version that satisfies the requirement pip (from versions: none)']
    cause: pip's index does not even offer {name}, so it is down or out of reach.
    fix: Check the network, and the index that `pip config list` or PIP_INDEX_URL names.
  - id: wheel-foreign
    match: '(?<!\S)(?P<name>\S+) is not a (?:supported wheel on this platform|valid wheel filename)|Invalid wheel filename.{0,40}: ''?(?P<name_2>[^\s'']+)'
    examples: ['ERROR: torch-1.10.0-cp36-cp36m-linux_aarch64.whl is not a supported wheel on this platform.']
    cause: The name of {name} says that it is for another Python or CPU than this pip's, or is not a wheel's full name.
    fix: "Keep the file's original name, and use the pip of the Python that it names: cp36 is 3.6."
  - id: tensorrt-autoupdate
    match: requirements? \[.(?P<name>(?:nvidia-)?tensorrt)[^]]*\] not found, attempting AutoUpdate
    examples: ['requirements: Ultralytics requirement [''tensorrt>7.0.0''] not found, attempting AutoUpdate...']
    cause: This Python has no TensorRT, and Ultralytics could not install it. pip has none for a Jetson.
    fix: 'Use JetPack''s: install python3-libnvinfer, and make a virtual environment with --system-site-packages.'
    with: pip-failed
  - id: no-distribution
    match: (?:satisfies the requirement(?:\sfor)?|No matching distribution found for) (?P<name>[\w.-]+)|Package '(?P<name_2>[\w.-]+)' requires a different Python
    examples: ["ERROR: Could not find a version that satisfies the requirement ultralytics (from versions: none)"]
    cause: pip's index has no {name} of that version for this Python and CPU, or no package of that name.
    fix: Check the spelling, upgrade pip, and take a version for the board's Python (3.6 on JetPack 4), or build it from source. torch, TensorFlow and onnxruntime-gpu need NVIDIA's wheels; OpenCV comes with JetPack.
  - id: python-too-old
    match: 'future feature annotations is not defined|requires Python ''>=|Python version >= [\d.]+ required|Python ?>?=?[\d.]+ (?:is )?required.{0,20}, but Python|''type'' object is not subscriptable|for \|: ''type'' and'
    examples: ["SyntaxError: future feature annotations is not defined"]
    cause: A package needs a newer Python than this one. JetPack 4 has 3.6.
    fix: Install the package's last version for this Python, or export the model on the PC and run only the engine on the board.
  - id: python-too-new
    match: module 'collections' has no attribute '(?P<name>[A-Z]\w+)'|No module named '(?P<name_2>imp|distutils)'|'pkgutil' has no attribute '(?P<name_3>ImpImporter)'
    examples: ['AttributeError: module ''collections'' has no attribute ''Iterable''']
    cause: A package uses {name}, which this Python does not have there. It was written for an older one.
    fix: Upgrade the package and setuptools. For distutils on Ubuntu, install python3-distutils.
  - id: conda-packages
    match: ResolvePackageNotFound|PackagesNotFoundError|InvalidMatchSpec
    examples: ['ResolvePackageNotFound:']
    cause: 'conda cannot use this list of packages: it is written for pip, or names builds that do not exist for aarch64.'
    fix: Install them with pip, for the system's Python, with NVIDIA's torch wheel.
  - id: pip-too-old
    match: No module named '?(?:skbuild|setuptools_rust)\b
    examples: ["ModuleNotFoundError: No module named 'skbuild'"]
    cause: This pip is too old to use the package's wheel, or to install what its build needs.
    fix: Run `python3 -m pip install --upgrade pip`.
  - id: pip-managed
    match: externally-managed-environment|It is a distutils installed project
    examples: ['error: externally-managed-environment']
    cause: pip will not change packages that belong to the system's Python.
    fix: Use a virtual environment with --system-site-packages.
  - id: requirement-syntax
    match: 'Invalid requirement: (?P<name>.{1,100})'
    examples: ['ERROR: Invalid requirement: ''torch=1.8''']
    cause: pip cannot read the requirement {name}.
    fix: Write it as name==version, and a file with its path.
  - id: setuptools-too-new
    match: 'InvalidVersion: Invalid version: |canonicalize_version\(\) got an unexpected keyword'
    examples: ['pkg_resources.extern.packaging.version.InvalidVersion: Invalid version: ''0.23ubuntu1''']
    cause: This setuptools is too new for an installed package or for the version of `packaging`.
    fix: Install 'setuptools<66', or upgrade `packaging`.
  - id: not-a-package
    match: 'is not installable\. (?:Neither|File)|File "setup\.py"(?: or "setup\.cfg")? not found|does not appear to be a Python project'
    examples: ['ERROR: Directory ''.'' is not installable. Neither ''setup.py'' nor ''pyproject.toml'' found.']
    cause: The folder has no setup.py. It is the wrong one, or this pip is too old for a project with only pyproject.toml.
    fix: Go to the project's own folder, and upgrade pip.
  - id: pip-conflict
    match: ResolutionImpossible|The conflict is caused by:|resolution-too-deep|have conflicting dependencies|No solution found when resolving
    examples:
      - 'ERROR: ResolutionImpossible: for help visit the documentation'
      - '× No solution found when resolving dependencies:'
    cause: pip found no set of versions that meets all the requirements on this Python.
    fix: Install NVIDIA's torch first, ask for fewer extras, or take an older version of the package.
  - id: pip-index-down
    match: Retrying \(Retry\(total=\d.{0,80}after connection broken|Could not fetch URL|HTTP status (?:server|client) error \(
    examples: ["WARNING: Retrying (Retry(total=4, connect=None)) after connection broken by 'NewConnectionError'"]
    cause: pip cannot reach its index.
    fix: Check the network, the board's clock, and the index that `pip config list` or PIP_INDEX_URL names.
    survivable: true
    even_as_warning: true
    transient: true
  - id: build-needs-package
    match: 'No (?P<name>lapack/blas|BLAS/LAPACK) (?:resources|libraries) found|headers or library files could not be found for (?P<name_2>\w+)|Could not find "?(?P<name_3>cmake)"? executable|(?P<name_4>CMake) must be installed|(?P<name_5>libhdf5)\.so: cannot open|library (?P<name_6>mach) has Fortran sources|can''t find (?P<name_7>Rust) compiler|(?P<name_8>Ninja) is required to load C\+\+|invalid command ''bdist_(?P<name_9>wheel)'''
    examples: ['The headers or library files could not be found for jpeg,']
    cause: A package is built from source, and {name} is not installed.
    fix: 'Install it with apt or pip, and a library with its -dev package. Upgrade pip first: an old one misses the wheels for aarch64.'
  - id: torch-placeholder
    match: package directory 'torch/cuda' does not exist|PyTorch does not currently provide packages for PyPI
    examples: ["error: package directory 'torch/cuda' does not exist"]
    cause: pip's index has no torch for this board, only an old placeholder.
    fix: Install NVIDIA's torch wheel for this JetPack first.
