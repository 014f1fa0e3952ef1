# Python and its packages
format: 1
messages:
  - id: no-bindings
    match: No module named '?tensorrt(?:\.tensorrt)?\b(?!\.)
    examples: ["ModuleNotFoundError: No module named 'tensorrt'"]
    cause: This Python has no TensorRT. JetPack's bindings are only for the system's python3.
    fix: Install python3-libnvinfer, and use /usr/bin/python3 or a virtual environment of it with --system-site-packages.
  - id: module-missing
    match: "(?:Error|failure[^:]{0,12}): No module named '?(?P<name>\\w+)(?![\\w.])"
    examples: ["ModuleNotFoundError: No module named 'pycuda'"]
    cause: This Python has no module {name}.
    fix: Install or build its package for the Python that runs the program; sudo and virtual environments each have their own.
  - id: python-api-8
    match: Builder' object has no attribute '(?P<name>max_workspace_size|fp16_mode|int8_mode|int8_calibrator|strict_type_constraints|build_cuda_engine)'
    examples: ["AttributeError: 'tensorrt.tensorrt.Builder' object has no attribute 'max_workspace_size'"]
    cause: The script was written for TensorRT 7. TensorRT 8 removed Builder.{name}.
    fix: Put the settings on builder.create_builder_config(), and call build_serialized_network(network, config). Or let `jetfarm engine` build.
  - id: python-api-10
    match: tensorrt[\w.]*' (?:object )?has no attribute '(?P<name>max_workspace_size|max_batch_size|build_engine|num_bindings|[gs]et_binding_\w+|binding_is_input|execute_async(?:_v2)?|execute|add_fully_connected|add_convolution|add_pooling|UffParser|CaffeParser)'
    examples: ["AttributeError: 'tensorrt.tensorrt.ICudaEngine' object has no attribute 'num_bindings'"]
    cause: The script was written for TensorRT 8 or earlier. TensorRT 10 removed {name}.
    fix: "Use a version of the program for TensorRT 10, or port it: tensors go by name, with execute_async_v3, set_memory_pool_limit and build_serialized_network."
  - id: package-hidden
    match: module '(?P<name>tensorrt|torch2trt|onnx|onnxruntime|torch)' has no attribute '(?:__version__|torch2trt|Logger|InferenceSession|load)'|cannot import name '(?P<name_2>torch2trt)'|partially initialized module '(?P<name_3>\w+)' has no attribute
    examples: ['AttributeError: module ''torch2trt'' has no attribute ''torch2trt''']
    cause: What Python imported as {name} is not that package. A script or folder of that name hides it, or its install is broken.
    fix: Print {name}.__file__. Rename what hides it or start Python in another folder; otherwise install it again.
  - id: python-api-other
    match: '(?:module ''tensorrt[\w.]*''|''tensorrt[\w.]+'' object|type object ''tensorrt[\w.]+'') has no attribute ''(?P<name>\w+)''|No module named ''?tensorrt\.(?P<name_2>(?!tensorrt)\w+)'
    examples:
      - 'AttributeError: ''tensorrt.tensorrt.ICudaEngine'' object has no attribute ''num_io_tensors'''
      - 'ImportError: No module named ''tensorrt.parsers'''
    cause: The script was written for another release of TensorRT. This one has no {name}.
    fix: Use a version of the program for this board's TensorRT. A jetfarm release comes with a loader that fits it.
  - id: numpy-alias
    match: module 'numpy' has no attribute '(?P<name>bool|int|float|object)'|`np\.(?P<name_2>bool|int|float|object)` was a deprecated alias
    examples: ["AttributeError: module 'numpy' has no attribute 'bool'."]
    cause: NumPy 1.24 removed numpy.{name}, which older code, such as TensorRT 8.5's, still uses.
    fix: Install numpy 1.23.5.
  - id: numpy-abi
    match: 'compiled using NumPy 1\.x cannot be run in|numpy\.(?:ndarray|dtype) size changed, may indicate binary incompatibility. Expected \d+ from C header|numpy\.core\.multiarray failed to import|RuntimeError: Numpy is not available|module compiled against API version'
    examples: ["ImportError: numpy.core.multiarray failed to import"]
    cause: A module was compiled for another NumPy.
    fix: Install the NumPy that it was built for; for JetPack's modules, 'numpy<2'.
  - id: protobuf-too-new
    match: Descriptors cannot (?:not )?be created directly
    examples: ["TypeError: Descriptors cannot not be created directly."]
    cause: A package was made for an older protobuf.
    fix: Install 'protobuf<3.21'.
  - id: array-size
    match: cannot reshape array of size \d+|could not broadcast input array from shape|shape '\[.{0,80}\]' is invalid for input of size|Input to reshape is a tensor with \d+ values
    examples: ["ValueError: could not broadcast input array from shape (519168) into shape (1108992)"]
    cause: 'An array has another size or shape than the script expects: an input, an output or the weights do not fit its settings.'
    fix: Set the script's input size and number of classes to the model's; `jetfarm inspect MODEL` lists its shapes. If the sizes are equal, copy array.ravel().
  - id: submodule-absent
    kind: general
    match: No module named '?(?P<package>\w+)\.(?P<name>[\w.]+)
    examples: ["ModuleNotFoundError: No module named 'torch2trt.plugins'"]
    cause: Python found no {package}.{name}. The package is of another version, was built without that part, or is hidden by its source folder.
    fix: Install the version that the program names, with the options that build that part, and start Python outside its checkout.
  - id: jetson-bindings-foreign
    kind: general
    match: cannot import name '(?P<name>\w+)' from 'jetson[._](?:utils|inference)'|(?:module|type object) .jetson[._](?:utils|inference)[\w.]*. has no attribute .(?P<name_2>\w+)
    examples: ['ImportError: cannot import name ''videoSource'' from ''jetson_utils''']
    cause: The jetson-inference that Python loads has no {name}. It is older than the script, or a pip package of the same name hides it.
    fix: Uninstall any such pip package. Update jetson-inference with its submodules, build it, and run `sudo make install`.
  - id: import-name
    kind: general
    match: cannot import name '?(?P<name>\w+)
    examples: ["ImportError: cannot import name 'get_installed_distributions'"]
    cause: Python found no {name} in a package. That is of another version, or a script or folder of its name hides it.
    fix: Install the version that the program names in its requirements, and check the package's __file__.
  - id: module-attribute
    kind: general
    match: module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'
    examples: ["AttributeError: module 'onnx' has no attribute 'mapping'"]
    cause: '{module} has no {name}. The script was written for another version of it, or a file or folder of that name hides it.'
    fix: Install the version that the program names in its requirements, and check {module}.__file__.
  - id: network-empty
    match: '''NoneType'' object has no attribute ''(?:shape|get_output|name|dtype)'''
    examples: ['AttributeError: ''NoneType'' object has no attribute ''shape''']
    cause: The network is empty, since the model was not parsed. Its file is missing or damaged, or the parser refused it.
    fix: Print the parser's errors, or run `jetfarm check MODEL --target {target}`.
    with: input-looked-up
    survivable: true
  - id: plugin-not-registered
    match: 'IndexError: list index out of range'
    examples: ['IndexError: list index out of range']
    cause: The plugin that the script looks for is not in TensorRT's registry. Its library was not built, or did not load.
    fix: 'Build it (torch2trt: setup.py install --plugins), load it first, and check it with `ldd -r`.'
    with: plugin-looked-up
  - id: no-image
    kind: general
    match: \(-215:Assertion failed\) ?!(?:\w+\.empty|ssize\.empty)|'NoneType' object has no attribute 'shape'|\(-215:Assertion failed\) size\.width>0 && size\.height>0
    examples: ["error: (-215:Assertion failed) !ssize.empty() in function 'resize'"]
    cause: The program got no image from a file or a camera.
    fix: Check the path or the camera. pip's OpenCV has no GStreamer, which a CSI camera needs; JetPack's has.
  - id: arguments
    match: 'error: (?:the following arguments are required|unrecognized arguments|argument \S+: )|[Aa]rguments not right!|no camera type specified'
    examples: ["build_engine.py: error: the following arguments are required: model"]
    cause: The program's arguments are wrong.
    fix: See the usage that it prints.
  - id: keyword-unknown
    kind: general
    match: (?<![\w.])(?P<function>[\w.]+)\(\) got an unexpected keyword argument '(?P<name>\w+)
    examples: ["TypeError: decode() got an unexpected keyword argument 'strict'"]
    cause: The installed {function}() takes no {name}. The script was written for another version or fork of its package.
    fix: Install the version that the program names, from the place that it names.
  - id: python-api-5
    match: 'create_network\(\): incompatible function arguments'
    examples: ['TypeError: create_network(): incompatible function arguments.']
    cause: The script is for TensorRT 6 or later. Before that, create_network takes no flags.
    fix: Call it without arguments, or upgrade JetPack.
  - id: call-signature
    kind: general
    match: '\(\): incompatible (?:function|constructor) arguments'
    examples: ["TypeError: deserialize_cuda_engine(): incompatible function arguments."]
    cause: A call does not fit the installed version of a package, or was given None by a step that failed.
    fix: Compare the call with that version's documentation.
  - id: download
    kind: general
    match: 'Temporary failure in name resolution|CERTIFICATE_VERIFY_FAILED|urlopen error|HTTP Error [45]\d\d|Could not resolve host|Failed to establish a new connection|Read timed out|curl: \(\d+\) |(?:\.\.\.|:\d+\.+) ?failed: (?:Connection|Network|Name)|ERROR [45]\d\d: |Each download failed|unable to resolve host|fatal: unable to access ''|fatal: clone of ''|RPC failed; curl|Network is unreachable'
    examples: ["urllib.error.URLError: <urlopen error [Errno -3] Temporary failure in name resolution>"]
    cause: A download failed.
    fix: Check the network and the board's clock, or copy the file by hand.
  - id: package-missing
    match: 'Module (?P<name>onnx\w*) is not installed|PackageNotFoundError: (?:No package metadata was found for )?(?P<name_2>[\w.-]+)|DistributionNotFound: The .(?P<name_3>[\w.-]+)|No module named ''?google\.(?P<name_4>protobuf)''?$'
    examples:
      - 'torch.onnx.errors.OnnxExporterError: Module onnx is not installed!'
      - 'importlib.metadata.PackageNotFoundError: torchvision'
    cause: This Python has no package {name}.
    fix: Install it for the Python that runs the program.
  - id: weights-too-short
    match: 'buffer is too small for requested array'
    examples: ['TypeError: buffer is too small for requested array']
    cause: The weights file contains fewer values than the network needs.
    fix: Set the number of classes and the .cfg file to those of the weights, or download them again.
  - id: protobuf-too-old
    match: 'cannot import name ''builder'' from ''google\.protobuf|has type (?:<\w+ '')?numpy\.float32''?>?, but expected one of|unexpected keyword argument ''serialized_options''|if not elem_seq:'
    examples: ["ImportError: cannot import name 'builder' from 'google.protobuf.internal'"]
    cause: The installed protobuf is too old for onnx or TensorFlow.
    fix: Upgrade it with pip, or install an older onnx.
  - id: tf2onnx-operator
    match: Tensorflow op \[\S+ (?P<name>\w+)\] is not supported|ERROR - Failed to convert node '?(?P<name_2>[^\s']+)
    examples: ['ERROR - Tensorflow op [pool2: MaxPool3D] is not supported']
    cause: This tf2onnx cannot convert {name} at this opset.
    fix: Upgrade it, raise --opset, or replace the operation. `jetfarm convert` uses a current one.
  - id: uff-needs-tensorflow-1
    match: '(?:cannot import name|''tensorflow'' has no attribute) ''(?:GraphDef|NodeDef|AttrValue|gfile)''|''tensorflow'' has no attribute ''(?:Session|ConfigProto|placeholder|contrib|get_default_graph)''|No module named ''tensorflow\.contrib'
    examples: ["ImportError: ERROR: Failed to import module (cannot import name 'GraphDef')"]
    cause: The script or the UFF converter was written for TensorFlow 1, and TensorFlow 2 is installed.
    fix: Use tensorflow.compat.v1 or TensorFlow 1.15, or let `jetfarm convert` make ONNX.
  - id: tensorflow-without-tensorrt
    match: (?:Op type not registered|No OpKernel was registered to support Op) \\?'(?:TRTEngineOp|\w*TRTResource\w*|GetCalibrationDataOp)|Tensorflow needs to be built with TensorRT support
    examples: ['InvalidArgumentError: No OpKernel was registered to support Op ''TRTEngineOp'' used by node TRTEngineOp_0']
    cause: This TensorFlow cannot run TF-TRT. It was built without TensorRT, has not loaded that part, or sees no GPU.
    fix: Install NVIDIA's wheel for this JetPack. In TensorFlow 1, import its tensorrt module before loading the graph.
  - id: tensorflow-graph-too-new
    match: NodeDef mentions attr '\w+' not in Op|Op type not registered \\?'\w+
    examples: ['NotFoundError: Op type not registered ''FusedBatchNormV3'' in binary running on nano.']
    cause: 'The graph has an operation or attribute that this TensorFlow lacks: {found}'
    fix: Save it with the version that loads it.
  - id: opencv-installs-mixed
    match: recursion is detected during loading of "cv2"|module 'cv2[\w.]*' has no attribute '(?:DictValue|gapi_wip_gst_GStreamerPipeline|_registerMatType)'
    examples: ["AttributeError: module 'cv2.dnn' has no attribute 'DictValue'"]
    cause: 'OpenCV''s loader does not fit its binary: two installs are mixed, it is for another Python, or a bundler such as PyInstaller moved it.'
    fix: Uninstall every opencv package from pip, and keep JetPack's or install just one. Upgrade PyInstaller, if you use it.
  - id: opencv-without-cuda
    match: The library is compiled without CUDA support|module 'cv2(?:\.cv2)?' has no attribute 'cuda|DNN_BACKEND_CUDA.{0,120}in function 'setUpNet'
    examples: ['error: (-216:No CUDA support) The library is compiled without CUDA support in function ''throw_no_cuda''']
    cause: This OpenCV was built without CUDA, as JetPack's and pip's are.
    fix: Use its CPU functions, or build it with WITH_CUDA=ON.
  - id: opencv-dnn-too-old
    match: 'Can''t create layer .{1,200} of type|Unsupported activation: \w+ in function|in function ''(?:parseNode|handleNode|populateNet)'''
    examples: ['error: (-212:Parsing error) Unsupported activation: mish in function ''ReadDarknetFromCfgStream''']
    cause: This OpenCV's dnn module cannot read a layer of the model.
    fix: Use a newer OpenCV, or run the model in TensorRT.
  - id: pillow-10
    match: '''(?:FreeTypeFont|ImageFont|ImageDraw)'' object has no attribute ''(?P<name>getsize|textsize)''|''PIL\.Image'' has no attribute ''(?P<name_2>ANTIALIAS|LINEAR)'''
    examples: ["AttributeError: 'FreeTypeFont' object has no attribute 'getsize'"]
    cause: Pillow 10 removed {name}, which the script uses.
    fix: Install 'pillow<10', or upgrade the program.
  - id: gi-namespace
    match: Namespace (?P<name>\w+) not available|(?P<name_2>GObject)\.__init__\(\) takes exactly 0 arguments
    examples: ['ValueError: Namespace GstRtspServer not available']
    cause: The Python bindings of {name} are not installed, or only in part.
    fix: Install python3-gst-1.0, and the gir1.2 package, such as gir1.2-gst-rtsp-server-1.0.
  - id: cuda-python-moved
    match: cannot import name '(?:cudart|cuda|nvrtc)' from 'cuda'
    examples: ["ImportError: cannot import name 'cudart' from 'cuda' (unknown location)"]
    cause: The script was written for cuda-python 12 or earlier, whose modules have moved.
    fix: Import from cuda.bindings, or install 'cuda-python<13'.
  - id: run-by-shell
    match: 'import-im6\S*: |line \d+: import: command not found'
    examples: ["import-im6.q16: not authorized `torch' @ error/constitute.c/WriteImage/1037."]
    cause: The shell ran a Python script as its own.
    fix: Start it with python3.
  - id: dynamic-buffers
    match: 'negative dimension -1: \[|negative dimensions are not allowed|can''t convert negative value to size_t|cuMem(?:Host)?Alloc failed: invalid argument'
    examples: ['RuntimeError: Trying to create tensor with negative dimension -1: [-1, 320, -1, -1]']
    cause: A buffer's size is negative or zero. Usually it comes from a dynamic engine's shape, which has -1 in it.
    fix: Set the inputs' shapes on the context first, and read all shapes from the context.
  - id: classes-exceed-output
    match: 'negative dimension -\d\d+: \['
    examples: ['RuntimeError: Trying to create tensor with negative dimension -881: [0, -881]']
    cause: A size that the script computes is negative. In Ultralytics, the number of classes is above the output's width, as when an engine has no metadata.
    fix: Export the engine with Ultralytics itself, or give data= and task=.
  - id: array-strided
    match: ndarray is not contiguous
    examples: ['ValueError: ndarray is not contiguous']
    cause: An array is a view with gaps, as after a transpose, and CUDA copies only plain blocks.
    fix: Pass it through numpy.ascontiguousarray().
  - id: binding-arguments
    kind: general
    match: 'ArgumentError: Python argument types in|did not match C\+\+ signature|Unable to handle object of type'
    examples: ['ArgumentError: Python argument types in']
    cause: A compiled function was given a value of another type than it takes, such as a NumPy integer for a size.
    fix: Convert the value, with int() or numpy.array().
