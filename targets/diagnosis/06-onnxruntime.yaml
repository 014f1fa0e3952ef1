# onnxruntime
format: 1
messages:
  - id: ort-model-too-new
    match: Unsupported model IR version|ir_version (?:\d+ )?is higher than the checker's|ONNX Runtime only \*guarantees\* support for models stamped with official|Unknown model file format version
    examples: ["Unsupported model IR version: 9, max supported IR version: 8"]
    cause: The model is newer than this onnx or onnxruntime.
    fix: Export with a lower opset and IR version, or install a newer one.
  - id: ort-no-shapes
    match: 'TensorRT input: \S+ has no shape specified'
    examples: ["FAIL : TensorRT input: onnx::Shape_1452 has no shape specified. Please run shape inference on the onnx model first."]
    cause: onnxruntime's TensorRT provider needs the shapes of inner tensors.
    fix: Run the model through onnxruntime.tools.symbolic_shape_infer, or export it with fixed shapes.
  - id: ort-input
    match: 'Got invalid dimensions for input|Unexpected input data type|Invalid rank for input|Invalid (?:Feed )?Input Name|Missing Input: |Model requires \d+ inputs|are missing from input feed'
    examples: ["[ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Got invalid dimensions for input: images for the following indices"]
    cause: An input is missing, or its name, type or shape is not the model's.
    fix: "`jetfarm inspect MODEL` lists the inputs."
  - id: ort-value-empty
    match: 'Trying to get a Tensor, but got: \(null\)'
    examples: ['IsTensor() was false. Trying to get a Tensor, but got: (null)']
    cause: The program read an input or output that was never filled or bound.
    fix: Give every input a value, and check that the program is built for this onnxruntime.
  - id: ort-partitioning
    match: graph_build\.Resolve\(\)\.IsOK\(\) was fa
    examples: ['TensorrtExecutionProvider::GetSupportedList() graph_build.Resolve().IsOK() was false.']
    cause: onnxruntime's TensorRT provider could not divide the model, usually for lack of inner shapes or types.
    fix: Run it through onnxruntime.tools.symbolic_shape_infer, export it again, or use CUDAExecutionProvider.
  - id: ort-providers
    match: you are required to explicitly set the providers parameter
    examples: ["ValueError: This ORT build has ['CUDAExecutionProvider'] enabled. Since ORT 1.9, you are required to explicitly set the providers parameter when instantiating InferenceSession."]
    cause: This onnxruntime must be told its providers.
    fix: Pass providers=['CUDAExecutionProvider'] to InferenceSession.
  - id: ort-operator
    match: Could not find an implementation for (?:the node )?\S+|No Op registered for \w+|is not a registered function/op
    examples: ["[ONNXRuntimeError] : 1 : FAIL : Fatal error: TRT:EfficientNMS_TRT(-1) is not a registered function/op"]
    cause: onnx or onnxruntime does not have one of the model's operators, such as a TensorRT plugin.
    fix: Run a model with plugins in TensorRT. For a standard operator, export at a lower opset or in FP32.
  - id: ort-cpu-build
    match: '(?:CUDA|TensorRT) execution provider is (?:either )?not enabled|no data transfer registered for copying tensors|ValueError: Specified provider ''\w+'' is unavailable'
    examples: ['CUDA execution provider is not enabled in this build.']
    cause: This onnxruntime was built without the GPU.
    fix: Install NVIDIA's onnxruntime-gpu wheel for this JetPack.
  - id: ort-other-cuda
    match: CUDA_PATH is set but CUDA wasn't able to be loaded|LoadLibrary failed with error 126
    examples: ["RuntimeError: CUDA_PATH is set but CUDA wasn't able to be loaded."]
    cause: This onnxruntime was built for another CUDA, cuDNN or TensorRT than the one installed.
    fix: Install NVIDIA's onnxruntime-gpu wheel for this JetPack.
  - id: ort-source-folder
    match: No module named 'onnxruntime\.capi'
    examples: ["ModuleNotFoundError: No module named 'onnxruntime.capi'"]
    cause: Python imported onnxruntime's source folder, or a broken install, in place of the built package.
    fix: Install the wheel, and start Python in another folder.
  - id: ort-no-environment
    match: Attempt to use DefaultLogger but none has been registered
    examples: ['Attempt to use DefaultLogger but none has been registered.']
    cause: onnxruntime was used while no environment existed.
    fix: Make Ort::Env first, and keep it alive.
  - id: ort-option
    match: 'Unknown provider option: (?P<name>"\w+")|format of provider option (?P<name_2>''\w+'') is wrong|Invalid TensorRT EP option: (?P<name_3>\w+)'
    examples: ['ProviderOptionsParser::Parse Unknown provider option: "trt_force_timing_cache".']
    cause: This onnxruntime does not take the provider option {name} as it is given.
    fix: Compare it with that version's documentation. Shapes are written name:1x3x640x640.
  - id: ort-profiles
    match: need to specify all the dynamic shape inputs with associated profiles|Following input\(s\) has no associated shape profiles
    examples: ['EP_FAIL : Users need to specify all the dynamic shape inputs with associated profiles']
    cause: Some dynamic inputs of the parts that TensorRT runs have no range of shapes.
    fix: Give every one in the trt_profile options, or none.
  - id: ort-build-paths
    match: cuda_home and cudnn_home paths must be specified and valid
    examples: ['Build [ERROR] - cuda_home and cudnn_home paths must be specified and valid.']
    cause: onnxruntime's build was not told where CUDA and cuDNN are.
    fix: Pass --cuda_home /usr/local/cuda --cudnn_home /usr/lib/aarch64-linux-gnu.
  - id: ort-thread-affinity
    match: pthread_setaffinity_np failed(?! for thread)
    examples: ['onnxruntime::PosixThread::PosixThread() pthread_setaffinity_np failed, error code: 22']
    cause: This onnxruntime stops when it cannot pin its threads, as to CPU cores that are off or outside the container.
    fix: Set intra_op_num_threads, or choose a power mode with all cores.
  - id: ort-cpu-info
    match: 'Failed to initialize CPU info|Unknown CPU vendor.{0,200}Assertion|cpuinfo: failed to parse both lists|gcc-toolset-\d+/\S+stl_vector\.h:\d+:.{0,300}_Tp = unsigned int'
    examples: ['what():  onnxruntime::CPUIDInfo::CPUIDInfo() Failed to initialize CPU info.']
    cause: This onnxruntime fails on the board's list of CPUs, as when some cores are off.
    fix: Switch all cores on, make /sys/devices/system/cpu readable, or use another version.
    survivable: true
  - id: onnx-too-large
    match: exceed(?:ed|s) maximum protobuf size of 2GB
    examples: ['onnx.ModelProto exceeded maximum protobuf size of 2GB: 3438405053']
    cause: The model is larger than the 2 GB that one ONNX file can contain.
    fix: Save its weights as external data.
