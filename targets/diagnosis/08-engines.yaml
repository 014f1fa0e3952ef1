# Loading and running an engine
format: 1
messages:
  - id: engine-version
    match: "expecting library version (?P<here>[\\d.]*\\d) got (?P<there>[\\d.]*\\d)"
    examples: ["The engine plan file is not compatible with this version of TensorRT, expecting library version 5.1.6 got 5.0.6, please rebuild."]
    cause: The engine was built by TensorRT {there}, and this is {here}. All four parts of the version must match.
    fix: Build it again on this board, with `jetfarm engine`.
  - id: engine-format
    match: Version tag does not match|The engine plan file is (?:not |in)compatible with this version|stdVersionRead == \w+ failed
    examples:
      - "Serialization Error in verifyHeader: 0 (Version tag does not match. Note: Current Version: 96, Serialized Engine Version: 87)"
      - "The engine plan file is incompatible with this version of TensorRT"
      - "Version tag does not match. Note: Current Version: 0, Serialized Engine Version: 43"
      - "Serialization assertion stdVersionRead == kSERIALIZATION_VERSION failed. Current Version: 239, Serialized Engine Version: 240"
    cause: The engine was built by another release of TensorRT.
    fix: "`jetfarm inspect ENGINE` says by which. Build it again on this board, with `jetfarm engine`."
  - id: engine-gpu
    match: expecting compute (?P<here>[\d.]*\d) got compute (?P<there>[\d.]*\d)
    examples: ["The engine plan file is generated on an incompatible device, expecting compute 6.1 got compute 7.5, please rebuild."]
    cause: The engine was built on a GPU of compute capability {there}, and this one has {here}.
    fix: Build it again on this kind of board, with `jetfarm engine`.
  - id: engine-platform
    match: Platform specific tag mismatch
    examples: ['Serialization assertion plan->header.pad == expectedPlatformTag failed.Platform specific tag mismatch detected.']
    cause: The engine was built on another kind of machine, such as an x86-64 PC.
    fix: Build it again on this kind of board, with `jetfarm engine`.
  - id: not-an-engine
    match: Magic tag does not match|magicTag == \S*MAGIC_TAG failed|magicTagRead == \w+ failed
    examples: ["Serialization Error in verifyHeader: 0 (Magic tag does not match)"]
    cause: The file is no engine (an ONNX model, say), is damaged, has another tool's header in front (Ultralytics puts JSON there), or comes from another release of TensorRT.
    fix: '`jetfarm inspect ENGINE` says what it is. Copy it again, or build it again on this board.'
  - id: plugin-not-shipped
    match: "(?:getPluginCreator could not find plugin|Cannot find plugin):? (?P<name>\\w+)"
    with: plugin-not-deserialized
    examples: ["getPluginCreator could not find plugin: YoloLayer_TRT version: 1"]
    cause: &not-loaded The engine uses the plugin {name}, and its library was not loaded first.
    fix: &load-library Load the library that the engine was built with, then call initLibNvInferPlugins. A jetfarm release contains both.
    cases:
      Abs:
        cause: The UFF converter left Abs to a plugin without a warning, and no such plugin is loaded.
        fix: "`jetfarm adapt MODEL --target {target}` rewrites Abs or maps it to the shipped plugin."
  - id: plugin-not-loaded
    match: getPluginCreator could not find plugin:? (?P<name>\w+)
    examples: ['getPluginCreator could not find plugin: YoloLayer_TRT version: 1']
    cause: *not-loaded
    fix: *load-library
    with: engine-loaded
  - id: plugin-not-deserialized
    match: Cannot deserialize plugin \w+
    examples: ["Cannot deserialize plugin since corresponding IPluginCreator not found in Plugin Registry"]
    cause: The engine uses a plugin whose library was not loaded first.
    fix: *load-library
  - id: plugin-factory
    match: Serialized engine contains plugin, but no plugin factory was provided
    examples: ['Serialization Error in load: 0 (Serialized engine contains plugin, but no plugin factory was provided.)']
    cause: The engine has a plugin of the old IPlugin kind, which loads only through its program's plugin factory.
    fix: Pass that factory to deserializeCudaEngine, or port the plugin (`jetfarm plugin.new`) and build the engine again.
  - id: binding-name
    match: (?:Cannot find binding of given name:|failed to find requested (?:in|out)put layer|Could not find output layer|(?:Given )?[Ii]nvalid tensor name:?) '?(?P<name>(?!in bbox)[\w./:-]*\w)|failed to retrieve tensor for [Oo]utput .(?P<name_2>[\w./:-]+)|Invalid output layer name specified (?P<name_3>\S+)|can ?not find output named (?P<name_4>\S+)
    examples:
      - "[TRT]    3: Cannot find binding of given name: coverage"
      - "[TRT]    failed to find requested input layer data in network"
    cause: The engine has no tensor named {name}. It has another name, or TensorRT dropped an input that no output depends on, as after a method that torch2trt cannot convert.
    fix: "`jetfarm inspect MODEL` lists the names. Give them to the program: --input-blob and --output-* in jetson-inference, output-blob-names in DeepStream."
    survivable: true
  - id: binding-unnamed
    match: Can not find binding of given name(?!:)
    examples: ['[TensorRT] ERROR: INVALID_ARGUMENT: Can not find binding of given name']
    cause: The engine has no tensor of a name that the program asks for. It has another name, or TensorRT dropped an input that no output depends on, as after a method that torch2trt cannot convert.
    fix: '`jetfarm inspect MODEL` lists the names. Give those to the program.'
    survivable: true
  - id: batch-too-large
    match: batchSize <= (?:mEngine\.)?getMaxBatchSize|engine max batch size was
    examples: ['Parameter check failed at: executionContext.cpp::execute::475, condition: batchSize > 0 && batchSize <= mEngine.getMaxBatchSize()']
    cause: The batch given to execute or enqueue is above the engine's maxBatchSize, which is 1 for any engine from ONNX.
    fix: Run an engine from ONNX with executeV2 or enqueueV2, which take no batch size. Build any other with a larger maxBatchSize.
  - id: shape-outside-profile
    match: 'profileM(?:in|ax)Dims\.d\[i\]|exceed min ~ max range|does not satisfy any optimization profiles|(?:not equal to|>) max model size (?!\{)|engineDims\.(?:nbDims|d\[i\]) == dim(?:ension)?s\.|condition: satisfyProfile|Static dimension mismatch while setting input shape|AssertionError: \(torch\.Size\(\[[\d, ]+\]\), \(\d|is outside the TensorRT optimization profile|model expected the shape of dimension \d+ to be between'
    examples:
      - "Parameter check failed at: executionContext.cpp::validateInputBindings::1831, condition: profileMaxDims.d[i] >= dimensions.d[i]."
      - "AssertionError: input size torch.Size([1, 3, 480, 640]) not equal to max model size (1, 3, 640, 640)"
    cause: An input's shape or batch is not one that the engine was built for.
    fix: Give the engine its own shape, or build it for a range that contains this one ("shapes" in a pipeline).
  - id: shape-of-output
    match: 'condition: mEngine\.bindingIsInput\(bindingIndex\)'
    examples: ['Parameter check failed at: engine.cpp::setBindingDimensions::938, condition: mEngine.bindingIsInput(bindingIndex)']
    cause: The program sets the shape of an output.
    fix: Set only the inputs' shapes, and then read the outputs' from the context.
  - id: profile-taken
    match: Profile \d+ has been chosen by another IExecutionContext
    examples: ['[E] [TRT] Profile 0 has been chosen by another IExecutionContext.']
    cause: Two execution contexts use the same optimization profile.
    fix: Build the engine with one profile for each context, and select it.
  - id: shape-not-set
    match: allInput(?:Dimensions|Shapes)Specified|mOptimizationProfile >= 0
    examples: ["Parameter check failed at: runtime/api/executionContext.cpp::resolveSlots::2991, condition: allInputDimensionsSpecified(routine)"]
    cause: A dynamic engine was run before its context had a profile and every input's shape.
    fix: Give each context a profile of its own, and set each input's shape before running.
  - id: buffer-not-bound
    match: '\|\| bindings\[x\]|bindings\[x\] (?:!= nullptr|\|\|)|profileObliviousBindings\.at|[Aa]ddress is not set for (?:in|out)put tensor|Neither address or allocator is set|ERROR: some argument is NULL|cuTensor Error in executeCutensor: 7\b'
    examples:
      - 'Parameter check failed at: runtime/api/executionContext.cpp::enqueueInternal::342, condition: (mEngine.bindingIsInput(x) && hasZeroVolume(dims)) || bindings[x]'
      - '[TRT]    CUTENSOR ERROR: some argument is NULL'
    cause: An input or output has no GPU buffer.
    fix: Give every input and output an address, also those that the program does not read, and check that each allocation succeeded.
  - id: exit-order
    kind: general
    match: driver shutting down|(?:Allocator\.cpp::(?:deallocate|free)|terminateCommonContext|::~\w+::).{0,80}\((?:invalid argument|invalid device context|context is destroyed|Error 709 )
    examples: ['Error Code 1: Cuda Runtime (driver shutting down)']
    cause: CUDA or its context was gone before TensorRT's objects were freed, as the program ended.
    fix: Free the execution context and the engine first. With PyCUDA, pop its context last.
  - id: foreign-context
    match: invalid resource handle(?! \(error 400)|^(?!.*(?:Allocator\.cpp::|terminateCommonContext|::~)).*?(?:invalid device context|context is destroyed)|CUDNN_STATUS_MAPPING_ERROR
    examples: ["Cuda Error in NCHWToNHWC4: 400 (invalid resource handle)"]
    cause: The engine or its stream is used under another CUDA context than it was made in, or under none.
    fix: Use one context. With PyCUDA, push it in each thread that runs the engine, and use the primary context beside torch or TensorFlow.
  - id: implicit-batch
    match: '!_importer_ctx\.network\(\)->hasImplicitBatchDimension|only supports (?:TensorRT )?INetworkDefinitions with an explicit batch'
    examples: ["This version of the ONNX parser only supports TensorRT INetworkDefinitions with an explicit batch dimension."]
    cause: From TensorRT 7 on, an ONNX network needs an explicit batch.
    fix: "Create the network with the flag EXPLICIT_BATCH (trtexec: --explicitBatch)."
  - id: plugin-data
    match: Assertion \W?d == a \+ length\W? failed
    examples: ["python3: yolo_layer.cu:73: YoloLayerPlugin(const void*, size_t): Assertion `d == a + length' failed."]
    cause: The engine was built with another version of the plugin.
    fix: Build the engine again with the library that loads it. A jetfarm release keeps the two together.
  - id: engine-unreadable
    kind: general
    match: 'stdArchiveReader\.cpp::|Error Code 1: Serialization|unable to (?:load plan file|create TensorRT engine)'
    examples: ['1: [stdArchiveReader.cpp::StdArchiveReaderInitCommon::47] Error Code 1: Serialization (Serialization assertion hardwareLevel failed.)']
    cause: TensorRT cannot read the engine. It is from another release or GPU, lacks a plugin, or is damaged.
    fix: '`jetfarm inspect ENGINE` says what it is. Build it again with the TensorRT that loads it.'
  - id: engine-empty
    match: '\(size\) > 0|condition: \(?(?:blob|memory)\)? != nullptr|\(blob\) != nullptr|Cannot deserialize with an empty memory buffer'
    examples: ['Parameter check failed at: runtime.cpp::deserializeCudaEngine::30, condition: (blob) != nullptr']
    cause: No bytes of an engine were read. Its file is missing or empty, or was never built.
    fix: Build it, and check its path from the working folder.
  - id: engine-cut-short
    match: '(?:[Ll]ength|[Ss]ize)(?: specified)? in header does not match|Mismatch between allocated memory size and expected size|header\.size == blobSize|invalid engine cache file size'
    examples: ["Serialization Error in verifyHeader: 0 (Length in header does not match remaining archive length)"]
    cause: The engine file is empty, cut short, or from a distant release of TensorRT.
    fix: Check the path, and copy or build the engine again; `jetfarm inspect ENGINE` says what the file is.
  - id: binding-count
    match: bindIndex >= 0 && bindIndex < |bindingIndex >= 0 && bindingIndex < |getNb(?:Bindings|IOTensors)\(\) == \w+. failed|Assertion .(?:in|out)putIndex == \d
    examples: ["Parameter check failed at: engine.cpp::getBindingDimensions::2069, condition: bindIndex >= 0 && bindIndex < getNbBindings()"]
    cause: The engine's inputs and outputs are not those that the program expects.
    fix: "`jetfarm inspect MODEL` lists their names. Export the model as the program wants it, or correct the program's names."
  - id: destroy-order
    match: 'Destroying an? \w+(?: \w+)? (?:object )?before destroying'
    examples: ["condition: mObjectCounter.use_count() == 1. Destroying a builder object before destroying objects it created leads to undefined behavior."]
    cause: A TensorRT object was destroyed before the objects that it made.
    fix: "Destroy them in the reverse order of their making: context, engine, config, network, then builder or runtime."
    survivable: true
  - id: cuda-after-fork
    match: 'cu\w+ failed ?: (?:initialization error|3\b)|Cannot re-initialize CUDA in forked subprocess|Cuda (?:Error in \w+: 3|Runtime) \(initialization error\)|Unable to get current device'
    examples: ["pycuda._driver.LogicError: cuDeviceGet failed: initialization error"]
    cause: 'CUDA could not start in this process: before cuda.init(), after a fork, or with a second copy of the driver''s library.'
    fix: Import pycuda.autoinit or call cuda.init() first, start child processes with spawn, and bundle no libcuda with the program.
  - id: copy-size
    kind: general
    match: 'cuMemcpy\w+ failed: invalid argument|Cuda (?:Error in \w+: \d+|Runtime) \(invalid argument\)|cudaErrorInvalidValue'
    examples: ["pycuda._driver.LogicError: cuMemcpyHtoDAsync failed: invalid argument"]
    cause: CUDA refused an argument. Usually a buffer is missing, is smaller than the data that is copied, or belongs to another context.
    fix: Give every input and output a buffer, sized from the engine's own shape and type.
  - id: wrong-enqueue
    match: '!mEngine\.hasImplicitBatchDimension\(\)|mEngine\.hasImplicitBatchDimension\(\)|Explicit batch network detected and batch size specified|hasImplicitBatchDimension\(\) \|\| mBatchSize == 0'
    examples: ["Parameter check failed at: engine.cpp::enqueueV2::435, condition: !mEngine.hasImplicitBatchDimension()"]
    cause: The call does not fit the engine's kind of batch.
    fix: Run an engine from ONNX with enqueueV2 or V3 and no batch size (0 for the samples' BufferManager), and one from UFF, Caffe or a .wts file with enqueue and a batch size.
    survivable: true
  - id: context-shared
    match: myelinGraphLoad called with an already loaded binary graph
    examples: ['Error Code 1: Myelin (myelinGraphLoad called with an already loaded binary graph)']
    cause: Several threads run one execution context at the same time.
    fix: Give each thread its own context, or take a lock.
  - id: graph-capture
    match: operation not permitted when stream is capturing
    examples: ['Error Code 1: Cuda Runtime (operation not permitted when stream is capturing)']
    cause: The engine has operations that a CUDA graph cannot record, such as shapes that depend on the data.
    fix: 'Run it without a graph (trtexec: without --useCudaGraph).'
    survivable: true
  - id: lean-runtime
    match: leanStubs\.cpp.{0,100}Unexpected call to stub
    examples: ['1: [leanStubs.cpp::loadRunner::128] Error Code 1: Internal Error (Unexpected call to stub)']
    cause: The program uses the lean runtime, and the engine was not built for that.
    fix: Link libnvinfer, or build a version-compatible engine.
  - id: cask-failed
    kind: general
    match: Cask (?:Error in|\()|CUDA cask failure at execution
    examples: ['[TensorRT] ERROR: cuda/caskConvolutionLayer.cpp (256) - Cask Error in CheckCaskExecError: 7']
    cause: A convolution could not launch. Usually the engine runs in a thread or CUDA context other than its own, or this TensorRT has no code for the GPU.
    fix: 'Use one context: with PyCUDA, push it in each thread that runs the engine, and use the primary context beside torch. Use this JetPack''s own TensorRT.'
