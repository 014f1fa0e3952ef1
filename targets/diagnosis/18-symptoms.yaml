# Symptoms, which are blamed only when no cause is known
format: 1
messages:
  - id: no-outputs
    kind: symptom
    match: Network must have at least one output
    examples: ['[TensorRT] ERROR: Network must have at least one output']
    cause: The network has no output. Either parsing failed and the program went on, or no tensor was marked as an output.
    fix: Print the parser's errors, or run `jetfarm check MODEL --target {target}`.
  - id: network-invalid
    kind: symptom
    match: Network validation failed|Could not compute dimensions for|Layer .{1,100} failed validation|Builder failed while analyzing shapes
    examples: ['Could not compute dimensions for (Unnamed Layer* 214) [Convolution]_output, because the network is not valid.']
    cause: A layer's shapes or weights do not fit. Usually the input's size, or for a .wts file the class count or variant, is not the model's.
    fix: The first error of the whole log names the layer. For an ONNX file, run `jetfarm check MODEL --target {target}`.
  - id: caffe-failed
    kind: symptom
    match: blobNameToTensor != nullptr|failed to parse caffe network
    examples: ['Assertion `blobNameToTensor != nullptr'' failed.']
    cause: The Caffe parser refused the model. A file is missing or damaged, or a layer is unknown to it.
    fix: Check both paths, and run `jetfarm check MODEL --target {target}`.
  - id: parsing-failed
    kind: symptom
    match: '(?i:failed to parse onnx (?:model )?file)|Parsing model failed|Errors occur while parsing the ONNX|Could not parse the ONNX|[Ff]ailed to (?:parse ONNX model|load ONNX file)|In function \w+:|(?i:fail(?:ed|ure) (?:to parse|while parsing) (?:the )?onnx)|Invalid Node - |ModelImporter\.cpp:\d+: (?:input|output|name|ERROR):|While parsing node number|--- (?:Begin|End) node ---|parse onnx failed:'
    examples: ["[E] Failed to parse onnx file", "[E] Parsing model failed"]
    cause: The parser refused the model. Its reason is next to this line in the whole log.
    fix: "`jetfarm check MODEL --target {target}` says why, with no board."
  - id: provider-failed
    kind: symptom
    match: Failed to create (?P<name>Tensorrt|CUDA)ExecutionProvider
    examples: ['[W:onnxruntime:Default, onnxruntime_pybind_state.cc:552 CreateExecutionProviderInstance] Failed to create TensorrtExecutionProvider.']
    cause: onnxruntime could not load its {name} provider, and runs on a slower one. The CUDA, cuDNN or TensorRT that it was built for is absent, or not on the library path.
    fix: Run ldd on its libonnxruntime_providers_*.so. Install NVIDIA's onnxruntime-gpu wheel for this JetPack.
    even_as_warning: true
  - id: display-refuses
    kind: symptom
    match: 'nvbufsurftransform: Could not get EGL display connection'
    examples: ['nvbufsurftransform: Could not get EGL display connection']
    cause: 'EGL cannot use the display in DISPLAY: it is absent, or refuses this user.'
    fix: Allow it with xhost, and pass DISPLAY and /tmp/.X11-unix to a container; or unset DISPLAY and use a fake or file sink.
    with: display-denied
  - id: no-builder
    kind: symptom
    match: factory function returned nullptr
    examples: ['TypeError: pybind11::init(): factory function returned nullptr']
    cause: TensorRT could not make its builder or runtime, usually since CUDA did not start.
    fix: Use this JetPack's TensorRT, and check the user's right to the GPU. Run a container with --runtime nvidia.
  - id: engine-failed
    kind: symptom
    match: Engine set up failed|Engine (?:creation|deserialization) failed|Engine could not be created|Invalid Engine\. Please|could not build engine|Failed to create engine from model|&&&& FAILED|trtexec (?:exited|ended) with|(?i:failed to create tensorrt engine)
    examples: ["[E] Engine set up failed", "&&&& FAILED TensorRT.trtexec [TensorRT v8201] # trtexec --onnx=model.onnx"]
    cause: TensorRT failed, and the log does not say why.
    fix: Run trtexec with --verbose, and read the lines before this one.
  - id: no-engine
    kind: symptom
    match: '''NoneType'' object has no attribute ''(?:create_execution_context|set_(?:binding|input)_shape|create_engine_inspector|get_tensor_\w+|serialize|num_bindings|num_io_tensors|execute\w*|get_binding\w+|max_batch_size)\b|AttributeError: __enter__|''NoneType'' object does not support the context manager|Assertion .?\w*[eE]ngine\w* != nullptr.? failed|Deserialize (?:the cuda )?engine failed|exported with a different version than expected|INVALID_(?:STATE|CONFIG): std::exception|FAILED_EXECUTION: std::exception|Unable to (?:build|load) the (?:TensorRT )?engine'
    examples:
      - "AttributeError: 'NoneType' object has no attribute 'create_execution_context'"
      - "Assertion `engine != nullptr' failed."
    cause: The engine is missing, since TensorRT could not build, load or run it. A build fails on a model or argument that does not fit the code; a file that does not load is usually from another TensorRT or GPU.
    fix: "TensorRT prints the reason earlier, to standard error: save the whole log with 2>&1. For a file, `jetfarm inspect ENGINE` says what it was built for."
  - id: nvinfer-code
    kind: symptom
    match: 'NVDSINFER_(?P<name>\w+_(?:FAILED|ERROR|PARAMS))'
    examples: ['Config file path: config_infer.txt, NvDsInfer Error: NVDSINFER_CUSTOM_LIB_FAILED']
    cause: nvinfer failed with {name}.
    fix: The lines before this one say more.
    cases:
      'CONFIG_FAILED':
        cause: nvinfer could not make or load an engine with its config's settings.
        fix: Check the model's paths, batch-size and network-mode. The lines before this one say more.
      'CUSTOM_LIB_FAILED':
        cause: nvinfer's custom library did not load, lacks a function, or failed in one.
        fix: Compile it for this DeepStream, and check custom-lib-path and the names of its functions.
      'INVALID_PARAMS':
        cause: nvinfer was given a setting or input that is not valid.
        fix: Check batch-size and the input's format against the model.
      'OUTPUT_PARSING_FAILED':
        cause: nvinfer's parser could not read the model's outputs.
        fix: Set parse-bbox-func-name and custom-lib-path to the model's own parser.
      'CUDA_ERROR':
        cause: A CUDA call of nvinfer failed.
        fix: Check that memory is not short, and that the custom library is compiled for this GPU.
      'TENSORRT_ERROR':
        cause: TensorRT failed inside nvinfer.
        fix: Try the model or engine alone with trtexec, which says why.
      'RESOURCE_ERROR':
        cause: nvinfer ran out of buffers or another resource.
        fix: Lower batch-size or the number of sources.
  - id: boxes-unparsed
    kind: symptom
    match: Failed to parse bboxes
    examples: ['Error in NvDsInferContextImpl::fillDetectionOutput() [UID = 2]: Failed to parse bboxes']
    cause: DeepStream's box parser cannot read this model's outputs.
    fix: Set parse-bbox-func-name and custom-lib-path to the model's own parser.
  - id: deepstream-file-sink
    kind: symptom
    match: create_(?P<name>encode_file|udpsink)_bin failed
    examples: ['** ERROR: <create_encode_file_bin:503>: create_encode_file_bin failed']
    cause: deepstream-app could not set up a sink that encodes. Its codec or container is not valid, or the board has no such encoder.
    fix: Set container, codec and output-file. On an Orin Nano, set enc-type=1.
  - id: deepstream-failed
    kind: symptom
    match: Failed to create NvDsInferContext instance|[Ff]ailed to build (?:network|trt engine)|build (?:engine file|backend context) failed|generate backend failed|failed to match config params(?!, trying)|Failed to (?:create network using custom|get cuda engine from custom|enqueue trt|queue input batch|set pipeline to)|Build engine failed from config|Building engine failed|App run failed|ERROR. <\w+:\d+>. \w* ?failed|Failed to create pipeline
    examples:
      - "ERROR: failed to build network."
      - "App run failed"
    cause: DeepStream failed, and the reason is not in this log.
    fix: Save the whole log with 2>&1; the reason comes before these lines.
  - id: jetson-inference-failed
    kind: symptom
    match: ^\[(?:TRT|GIE)\]  .{0,30}failed to (?:build|load|create|parse|execute|enqueue|initialize)|\b\w+Net (?:-- )?failed to (?:initialize|load)|failed to (?:load|initialize) \w+Net
    examples:
      - "[TRT]    device GPU, failed to build CUDA engine"
      - "Exception: jetson.inference -- detectNet failed to load network"
    cause: jetson-inference could not load or run the network, and the reason is not in this log.
    fix: Run it with --log-level=debug, and save the whole log.
  - id: export-failed
    kind: symptom
    match: export failure|engine build failed|failed to build the TensorRT engine
    examples: ["TensorRT: export failure 4.2s: TensorRT engine build failed, check logs for errors"]
    cause: The export failed.
    fix: The reason is in this line or before it. Or export to ONNX, and run `jetfarm check MODEL --target {target}`.
  - id: tensorrt-not-found
    kind: symptom
    match: '(?i:(?<!TF-TRT Warning: )could not find TensorRT\b|TensorRT NOT FOUND|Cannot find TensorRT library)|that was found nv\w+_LIB_PATH-NOTFOUND'
    examples: ['Could NOT find TensorRT (missing: TensorRT_LIBRARY)']
    cause: CMake did not find TensorRT's libraries or headers. A pip install has no headers.
    fix: Install libnvinfer-dev, or name its folder in the project's variable, such as TENSORRT_ROOT or TRT_LIB_DIR, and configure in an empty folder.
  - id: make-failed
    kind: symptom
    match: 'make(?:\[\d+\])?: \*\*\* (?!Waiting)|recipe for target .{0,200} failed|ninja: build stopped|Configuring incomplete, errors occurred|CMake Error|ld returned \d+ exit status|errors? detected in the compilation'
    examples:
      - "make[2]: *** [CMakeFiles/myplugins.dir/all] Error 2"
      - "-- Configuring incomplete, errors occurred!"
    cause: The build failed.
    fix: The reason is next to the first of these lines. Build with -j1, and save the whole log with 2>&1.
  - id: wheel-failed
    kind: symptom
    match: '(?:Failed building wheel for|Could not build wheels for|Building (?:wheel|editable) for(?= \S+ \(\S+\) (?:did not|\.\.\. error))) (?P<name>[\w.-]+)|failed with error code \d+ in /tmp/pip-[\w-]+/(?P<name_2>[\w.-]+)'
    examples: ['ERROR: Failed building wheel for onnx']
    cause: pip had to build {name} from source, and that failed.
    fix: '`pip install -v` shows what the build lacks, often this Python''s -dev package. Upgrade pip too: an old one misses the wheels for aarch64.'
    cases:
      onnx:
        cause: pip found no wheel of onnx for this board, and could not build it from source. Usually Protobuf or CMake is missing or too old.
        fix: Upgrade pip, and take a version with a wheel (1.11 for Python 3.6). Otherwise install protobuf-compiler, libprotoc-dev and cmake.
      pycuda:
        cause: pycuda is compiled as it is installed, and that failed. Usually nvcc, cuda.h or Python.h was not found.
        fix: Add /usr/local/cuda/bin to PATH, also under sudo, set CPATH and LIBRARY_PATH to CUDA's folders, and install python3-dev.
  - id: pip-failed
    kind: symptom
    match: 'Failed to build one or more wheels|Could not build wheels|subprocess-exited-with-error|metadata-generation-failed|Command errored out with exit status|failed with error code \d|returned a non-zero code|did not complete successfully|legacy-install-failure|error: command ''\S+'' failed with exit|CalledProcessError|returned non-zero exit status|Error compiling objects for extension'
    examples: ["error: subprocess-exited-with-error"]
    cause: A package had to be built from source, or a command was run, and that failed.
    fix: "The reason is in that command's own output; for pip, add -v. Upgrade pip first: an old one misses the wheels for aarch64."
  - id: outputs-counted
    kind: symptom
    match: ^assert len\((?:data|\S*outputs?)\) == (?P<name>\d+)
    examples: ['assert len(data) == 4']
    cause: The script expects {name} outputs, and the engine has others. Often one of them includes the NMS, and the other does not.
    fix: Export the model with the script's own repository. `jetfarm inspect MODEL` lists the outputs.
    with: bare-assertion
  - id: assert-line
    kind: symptom
    match: ^assert[ (](?P<condition>.{1,160})
    examples: ['assert height % 32 == 0']
    cause: 'The script stopped at its own check. It needs: {condition}'
    fix: Read the source there. Often the model or its settings are not those that the script was written for.
    with: bare-assertion
  - id: bare-assertion
    kind: symptom
    match: ^AssertionError:?$
    examples: ['AssertionError']
    cause: The script stopped at one of its own checks.
    fix: The last line of the traceback shows which.
  - id: traceback
    kind: symptom
    match: 'Traceback \(most recent call last\):?$|An error has been caught in function|Exception in thread|Exception occurred during|^raise \w+(?:Error|Exception)\b|Error executing job with overrides|with Call id: \d+ failed\. exit|^File \"[^\"]+\", line \d+, in \S+$|Method requested cannot be compiled'
    examples: ["Traceback (most recent call last):"]
    cause: A Python program failed. Its exception is at the end of the traceback.
    fix: Save the log to its end.
    heading: true
  - id: uncaught
    kind: symptom
    match: 'terminate called (?:after throwing an instance of ''(?:[^'']*)''|without an active exception)'
    examples: ['terminate called after throwing an instance of ''nvinfer1::CudaError''']
    cause: 'The program ended on a C++ exception that nothing caught: {found}'
    fix: Run it under gdb with `catch throw`, to see where.
  - id: parser-crash
    kind: symptom
    match: 0x[0-9a-f]+ in (?P<name>NvDsInferParse\w+)
    examples: ['0x0000ffff8c3e3264 in NvDsInferParseCustomYolo(std::vector<NvDsInferLayerInfo> const&) ()']
    cause: The box parser {name} crashed. The model's outputs are probably not those that it expects.
    fix: Export the model with the parser's own script, and build the engine again.
  - id: compiler-segfault
    kind: symptom
    match: Segmentation fault
    examples: ['Segmentation fault (core dumped)']
    cause: A program crashed during the build, usually nvcc or the compiler.
    fix: Check that the CUDA toolkit is whole and supports this g++. Compile with -j1 and more swap.
    with: make-failed
  - id: pipeline-crash
    kind: symptom
    match: Segmentation fault
    examples: ['Segmentation fault (core dumped)']
    cause: DeepStream crashed once frames flowed. Usually the custom parser expects other outputs than the engine has.
    fix: Export the model with the parser's own script, compile the parser again, and delete the old engine.
    with: pipeline-running
  - id: division-by-zero
    kind: symptom
    match: (?i:floating point exception)
    examples: ['Floating point exception (core dumped)']
    cause: 'The program divided a whole number by zero: a size or count is 0.'
    fix: Check the sizes that it reads from the engine, its config and the video.
  - id: display-crash
    kind: symptom
    match: Segmentation fault
    examples: ['Segmentation fault (core dumped)']
    cause: The process crashed after it began to draw. Usually the display is not on the board's GPU, as over SSH or VNC.
    fix: Run it with --headless, or use an attached display.
    with: texture-made
  - id: tensorrt-crash
    kind: symptom
    match: ^#[0-3] +(?:0x[0-9a-f]+ in )?(?P<name>nvinfer1::[\w:~]+)|^#0 .{0,300}from \S+/(?P<name_2>libnvinfer\w*)\.so
    examples: ['#0  0x0000007fb0d14c1c in nvinfer1::cudnn::deserializeDims(ifb::Dims const&) ()']
    cause: The process crashed inside TensorRT, in {name}. Usually the engine or a plugin is from another release or GPU, or an earlier call returned null.
    fix: '`jetfarm inspect ENGINE --target {target}` says what it was built for. Delete a cached engine, and check each pointer.'
  - id: engine-crash
    kind: symptom
    match: Segmentation fault|Bus error
    examples: ["Segmentation fault (core dumped)"]
    cause: The process crashed after it had read an engine. If that was at once, the engine is probably from another machine; if later, the program's buffers may not fit it.
    fix: "`jetfarm inspect ENGINE --target {target}` says what it was built for. If it fits, check the plugins and the sizes of the buffers."
    with: engine-loaded
  - id: build-crash
    kind: symptom
    match: Segmentation fault|Bus error
    examples: ['Segmentation fault (core dumped)']
    cause: The process crashed in or after an engine's build. TensorRT, cuDNN and CUDA do not belong together, the code or a plugin is for another release, or the graph sets off a fault of this TensorRT.
    fix: Use this JetPack's libraries, and the project's branch for its TensorRT. Try fixed shapes and folded constants; with --verbose, the last lines name the layer.
    with: engine-building
  - id: mixed-crash
    kind: symptom
    match: Segmentation fault|Bus error
    examples: ['Segmentation fault (core dumped)']
    cause: The process crashed, after TensorRT warned of a cuDNN or cuBLAS of another version. That may be the cause.
    fix: Put the matching libraries on LD_LIBRARY_PATH. Then run `jetfarm check MODEL --target {target}`.
    with: older-library-loaded
  - id: model-crash
    kind: symptom
    match: Segmentation fault|Bus error|^Aborted|\(core dumped\)
    examples: ["Segmentation fault (core dumped)"]
    cause: The process crashed.
    fix: With plugins, check them with `jetfarm inspect LIBRARY --target {target}`. Otherwise run `jetfarm check MODEL --target {target}`.
    with: model-named
  - id: crash
    kind: symptom
    match: Segmentation fault|Bus error|^Aborted|\(core dumped\)
    examples: ["Segmentation fault (core dumped)"]
    cause: The process crashed.
    fix: Run it under gdb, or Python with -X faulthandler, to see where.
  - id: context-left
    kind: symptom
    match: The context stack was not empty upon module cleanup
    examples: ['PyCUDA ERROR: The context stack was not empty upon module cleanup.']
    cause: The program ended with a PyCUDA context still pushed, often after an earlier exception.
    fix: Fix that exception first, and pop the context in a finally block.
  - id: something-failed
    kind: symptom
    match: '^\W*(?:[\w-]+: +)?[Ff]ailed to (?!query video capabilities|load module)\w|^\*+\w+ failed|^(?!ERROR|Error|Assert)[A-Z][\w /.:-]{0,100} failed!?$'
    examples: ["Failed to start", "****NvRmMemInit failed****"]
    cause: The program says that something failed, for a reason that jetfarm does not know.
    fix: Search the program's issues and NVIDIA's forum for this line.
    survivable: true
