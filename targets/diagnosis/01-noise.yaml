# Routine lines, which are never blamed
format: 1
messages:
  - id: model-named
    kind: context
    match: \.(?:onnx|uff|pb|prototxt|caffemodel)\b|ModelImporter|(?i:UffParser)
    examples: ["[I] Model: yolov8n.onnx"]
    cause: The log is about a model that `jetfarm check` can read.
  - id: engine-loaded
    kind: context
    match: Loaded engine size|json\.loads\(f\.read\(meta_len\)|Loading \S+ for TensorRT inference|^deserialize done
    examples: ["[TRT] [I] Loaded engine size: 14 MiB"]
    cause: An engine was loaded.
  - id: calibrated
    kind: context
    match: Calibration completed|reading calib cache|Calibrated batch|(?:Writing|Reading) Calibration Cache
    examples: ["[TRT] [I] Calibration completed in 15.6046 seconds."]
    cause: The build is in INT8.
  - id: scales-missing
    kind: context
    match: Missing scale and zero-point for tensor
    examples: ["[W] [TRT] Missing scale and zero-point for tensor output0, expect fall back to non-int8 implementation"]
    cause: The build is in INT8, and a tensor has no scale.
  - id: calibrating
    kind: context
    match: Starting Calibration
    examples: ['[TensorRT] INFO: Starting Calibration.']
    cause: An INT8 calibration has begun.
  - id: torch-running
    kind: context
    match: Fusing layers|torch[- ][\d.]+(?:\+cpu)? CPU
    examples: ['Fusing layers...']
    cause: torch has been imported, and runs a model.
  - id: image-building
    kind: context
    match: '^Step \d+/\d+ : |The command ''/bin/sh -c|process \"/bin/sh -c'
    examples: ['Step 7/20 : RUN make']
    cause: The log is of `docker build`.
  - id: no-egl-display
    kind: context
    match: Could not get EGL display connection|^No EGL Display
    examples: ['No EGL Display']
    cause: EGL found no display.
  - id: class-unknown
    kind: context
    match: has object with unknown class
    examples: ['warning - image 103721 has object with unknown class ''fifty''']
    cause: A label's class is not in labels.txt.
  - id: engine-building
    kind: context
    match: Building (?:an? |the )?(?:TensorRT |CUDA )?engine|[Bb]egin building engine|timing cache in use|Compiler backend is used|Trying to create engine from model
    examples: ['Building engine, please wait for a while...']
    cause: An engine is being built.
  - id: in-torch2trt
    kind: context
    match: torch2trt/(?:torch2trt\.py|converters)|Encountered known unsupported method
    examples: ['/usr/lib/python3/dist-packages/torch2trt/torch2trt.py in wrapper(*args, **kwargs)']
    cause: The log is of a conversion by torch2trt.
  - id: compiling
    kind: context
    match: 'make(?:\[\d+\])?: \*\*\* |ninja: build stopped'
    examples: ['make: *** Waiting for unfinished jobs....']
    cause: A compiler's run was stopped.
  - id: plugin-looked-up
    kind: context
    match: plugin_creator_list if c\.name
    examples: ['creator = [c for c in registry.plugin_creator_list if c.name == PLUGIN_NAME][0]']
    cause: A script looks a plugin up.
  - id: input-looked-up
    kind: context
    match: network\.get_(?:input|output|layer)\(
    examples: ['network.get_input(0).shape = [1, 3, 416, 416]']
    cause: A script reads the parsed network.
  - id: older-library-loaded
    kind: context
    match: was linked against cu\w+\S* [\d.]+ but loaded
    examples: ['[W] [TRT] TensorRT was linked against cuDNN 8.2.1 but loaded cuDNN 8.0.5']
    cause: cuDNN or cuBLAS is not the version that TensorRT was linked with.
  - id: texture-made
    kind: context
    match: \[OpenGL\] +creating \d+x\d+ texture
    examples: ['[OpenGL] creating 640x480 texture (GL_RGB8 format, 921600 bytes)']
    cause: jetson-utils begins to draw.
  - id: capture-timed-out
    kind: context
    match: a timeout occurred waiting for the next image buffer
    examples: ['[gstreamer] gstDecoder::Capture() -- a timeout occurred waiting for the next image buffer']
    cause: No frame came in time.
  - id: tactic-threw
    kind: context
    match: Skipping tactic \S+ due to exception
    examples: ['[E] Error Code: 9: Skipping tactic 0x0000000000000000 due to exception Assertion failed']
    cause: The builder left out a kernel that failed.
  - id: display-denied
    kind: context
    match: No protocol specified|Authorization required, but no authorization protocol
    examples: ['No protocol specified']
    cause: The X server refused a client.
  - id: memory-refused
    kind: context
    match: Out of memory error during getBestTactic|OutOfMemory Error in|User allocator error allocating
    examples: ['[TensorRT] WARNING: Out of memory error during getBestTactic: fc1']
    cause: The builder could not get memory.
  - id: pipeline-running
    kind: context
    match: 'bus_callback:\d+>: Pipeline running'
    examples: ['** INFO: <bus_callback:180>: Pipeline running']
    cause: DeepStream's frames have begun to flow.
  - id: own-note
    kind: harmless
    match: ^\[jetfarm\] (?:using trtexec|\$ ).*
    examples: ["[jetfarm] using trtexec, since this Python cannot import TensorRT (tensorrt.so: cannot open shared object file: No such file or directory)"]
    cause: jetfarm says how it runs a job.
  - id: deepstream-first-run
    kind: harmless
    match: Deserialize engine failed because file path.{0,400}?open error|[Dd]eserialize (?:backend context from )?engine from file ?:.{0,400}? failed
    examples:
      - "ERROR: Deserialize engine failed because file path: /app/model_b1_gpu0_fp32.engine open error"
      - "deserialize backend context from engine from file :/app/model.engine failed, try rebuild"
    cause: DeepStream has no engine yet, and builds one.
  - id: gstreamer-scanner
    kind: harmless
    match: "Failed to load plugin '[^']+(?<!libnvdsgst_infer\\.so)': (?:\\S+: (?:cannot open shared object file|undefined symbol))"
    examples: ["(gst-plugin-scanner:12236): GStreamer-WARNING **: 12:56:50.647: Failed to load plugin '/usr/lib/libnvdsgst_udp.so': librivermax.so.0: cannot open shared object file: No such file or directory"]
    cause: GStreamer lists optional plugins whose libraries are not installed.
  - id: tensorflow-probe
    kind: harmless
    match: "Could not (?:load dynamic library|dlopen library) '\\S+'; dlerror: \\S+ cannot open shared object file|Unable to register cu\\w+ factory|could not open file to read NUMA node"
    examples: ["W tensorflow/stream_executor/platform/default/dso_loader.cc:55] Could not load dynamic library 'libnvinfer.so.6'; dlerror: libnvinfer.so.6: cannot open shared object file: No such file or directory"]
    cause: TensorFlow looks for optional libraries.
  - id: torchvision-foreign
    kind: note
    match: Failed to load image Python extension.{0,300}undefined symbol.*
    examples: ['UserWarning: Failed to load image Python extension: ''torchvision/image.so: undefined symbol: _ZN5torch3jit17parseSchemaOrNameERKSs''']
    cause: torchvision was built for another torch, so its operators, such as nms, will not load either.
    fix: Install the torchvision that belongs to this torch, or build it from source.
  - id: torchvision-images
    kind: harmless
    match: Failed to load image Python extension.*
    examples: ["UserWarning: Failed to load image Python extension: libjpeg.so.9: cannot open shared object file: No such file or directory"]
    cause: torchvision lacks its own image reader, which few programs use.
  - id: engine-cache
    kind: harmless
    match: could not find engine cache|cache file (?:not found|invalid), profiling|failed to open engine cache file for writing
    examples: ["[TRT]    could not find engine cache networks/ssd.uff.1.1.8502.GPU.FP16.engine"]
    cause: jetson-inference has no engine yet, and builds one.
  - id: headless
    kind: note
    match: '\[OpenGL\] +failed to (?:open|create) X11.*|nvbuf_utils: Could not get EGL display connection|Unable to init server: Could not connect.*|Gdk-CRITICAL.*GDK_IS_DISPLAY.*'
    examples: ['[OpenGL] failed to open X11 server connection.']
    cause: There is no display that the program may use, as over SSH or in a container, so it opens no window.
    fix: For a window, use an attached display with DISPLAY=:0, and allow it with xhost. Otherwise unset DISPLAY.
  - id: display-probe
    kind: harmless
    match: failed to create output stream.*display|device_discovery\.cc.{0,200}failed.*|\[gstreamer\] gst\w+ -- failed to retrieve next image buffer
    examples: ['[video]  failed to create output stream for display://0']
    cause: A display or device is absent, and the program goes on without it.
  - id: pip-resolver
    kind: harmless
    match: pip's dependency resolver does not currently take into account
    examples: ['ERROR: pip''s dependency resolver does not currently take into account all the packages that are installed.']
    cause: pip installed the packages, and warns of other packages' pins.
  - id: pip-pin
    kind: note
    match: '(?:has requirement|requires) (?P<wanted>[^\s;,]+).{0,200}?, but you(?:''ll)? have (?P<has>\S+ \S+)(?: which is incompatible)?'
    examples: ['ERROR: tensorflow 2.4.1 has requirement numpy~=1.19.2, but you''ll have numpy 1.18.5 which is incompatible.']
    cause: pip installed the packages, but one needs {wanted}, and {has} is installed.
    fix: If that package fails, install a version that all of them take.
  - id: tactic-out-of-memory
    kind: note
    match: Tactic Device request|Skipping tactic \S+ due to (?:oom|insuffi?cient memory)
    examples: ["[ERROR] Tactic Device request: 2168MB Available: 1536MB. Device memory is insufficient to use tactic."]
    cause: The builder left out kernels for lack of memory. The engine is right, and may be slower.
    fix: For the fastest engine, stop the desktop and other programs, and build again.
  - id: torch2trt-unsupported
    kind: note
    match: Encountered known unsupported method (?P<name>[\w.]+)
    examples: ["Warning: Encountered known unsupported method torch.Tensor.expand_as"]
    cause: torch2trt has no converter for {name}, so the engine may compute something else.
    fix: Export to ONNX in place of torch2trt, and run `jetfarm check MODEL --target {target}`.
  - id: provider-fallback
    kind: note
    match: 'Specified provider ''\w+'' is not in available|Available providers: CPUExecutionProvider, \. Fallback to cpu'
    examples: ['UserWarning: Specified provider ''CUDAExecutionProvider'' is not in available provider names.']
    cause: onnxruntime could not use the provider that was asked for, and runs on a slower one.
    fix: Install NVIDIA's onnxruntime-gpu wheel for this JetPack, and remove the package onnxruntime; or use the program's GPU build.
  - id: int64-weights
    kind: harmless
    match: has been generated with INT64 weights
    examples: ["Your ONNX model has been generated with INT64 weights, while TensorRT does not natively support INT64. Attempting to cast down to INT32."]
    cause: Nearly every exported model has INT64 constants, and they fit INT32.
  - id: uff-custom-op
    kind: harmless
    match: No conversion function registered for layer|Converting \S+ as custom op
    examples: ["Warning: No conversion function registered for layer: LReLU_TRT yet."]
    cause: The UFF converter says this of every plugin node, whether or not the plugin exists.
  - id: provider-lacks-operator
    kind: note
    match: tensorrt_execution_provider\.h.{0,100}could not find plugin:? (?P<name>\w+).*
    examples: ['[E:onnxruntime:Default, tensorrt_execution_provider.h:51 log] INVALID_ARGUMENT: getPluginCreator could not find plugin OneHot version 1']
    cause: This TensorRT has no {name}, so onnxruntime gives that node to its next provider.
    fix: Keep CUDAExecutionProvider in the list. `jetfarm check MODEL --target {target}` says what `adapt` fixes.
  - id: dla-absent
    kind: note
    match: canRunOnDLA.{0,300}dlaEngineCount > 0.*
    examples: ['[E] 3: [builderConfig.cpp::canRunOnDLA::382] Error Code 3: API Usage Error (Parameter check failed at: builderConfig.cpp::canRunOnDLA::382, condition: dlaEngineCount > 0']
    cause: The program asked whether a layer can run on DLA, and there is none. torch2trt 0.4 does so for every layer, and builds all the same.
    fix: Ignore it, or upgrade torch2trt. If you did ask for DLA, build for the GPU.
  - id: plugin-search
    kind: harmless
    match: Attempting to import as plugin|Searching for plugin
    examples:
      - "No importer registered for op: YoloLayer_TRT. Attempting to import as plugin."
      - "Searching for plugin: YoloLayer_TRT, plugin_version: 1, plugin_namespace:"
    cause: The ONNX parser says this of every plugin node. An error follows if the plugin is missing.
  - id: other-device-model
    kind: harmless
    match: Using an engine plan file across different models of devices
    examples: ["Using an engine plan file across different models of devices is not recommended and is likely to affect performance or even cause errors."]
    cause: It also appears on the board that built the engine, in another power mode.
  - id: tactic-failed
    kind: note
    match: Skipping tactic \S+ due to exception (?P<why>.{0,60}(?:illegal memory access|Cask convolution|initDeviceReservedSpace)).*
    examples: ['[W] Skipping tactic 0xfa211b1cdd504de0 due to exception an illegal memory access was encountered']
    cause: A kernel failed as the builder tried it ({why}). If all do, a plugin has a fault, or CUDA, cuDNN and the GPU do not suit this TensorRT.
    fix: If no engine comes of it, check the plugins, and use this JetPack's own libraries.
  - id: tactic-skipped
    kind: harmless
    match: Some tactics do not have sufficient workspace|Skipping tactic.*|Requested amount of GPU memory
    examples: ["Some tactics do not have sufficient workspace memory to run. Increasing workspace size may increase performance, please check verbose output."]
    cause: The builder left out a kernel that needs more memory, and chose among the others.
  - id: fan-mode
    kind: harmless
    match: "NVPM WARN: fan mode is not set"
    examples: ["NVPM WARN: fan mode is not set!"]
    cause: nvpmodel says this on boards whose fan it does not control.
  - id: int8-fallback
    kind: note
    match: Missing dynamic range for tensor.*
    examples: ['[W] [TRT] Missing dynamic range for tensor output0, expect fall back to non-int8 implementation']
    cause: Some tensors have no INT8 scale, so their layers run in a wider type.
    fix: If there are many, delete the calibration cache and calibrate again.
  - id: tensorflow-memory
    kind: note
    match: Allocator \(GPU_\d+_bfc\) ran out of memory.{0,120}not a failure.*
    examples: ['W bfc_allocator.cc:275] Allocator (GPU_0_bfc) ran out of memory trying to allocate 16.07MiB. The caller indicates that this is not a failure']
    cause: TensorFlow is short of GPU memory, and goes on with slower kernels.
    fix: Stop other programs, or run the model as a TensorRT engine.
  - id: int32-clamp
    kind: note
    match: outside the range of INT32 was clamped
    examples: ["One or more weights outside the range of INT32 was clamped"]
    cause: An INT64 constant did not fit INT32. It is usually the "to the end" of a Slice, which does no harm.
    fix: If the outputs are wrong, look for constants above 2147483647.
  - id: newer-ir
    kind: note
    match: newer ir_version \((?P<model>[\d.]+)\) than this parser was built against \((?P<parser>[\d.]+)\)
    examples: ["WARNING: ONNX model has a newer ir_version (0.0.4) than this parser was built against (0.0.3)."]
    cause: The model's IR version, {model}, is newer than the parser's, {parser}. That alone stops nothing.
    fix: "`jetfarm check` says whether this parser takes the model."
  - id: shape-overridden
    kind: note
    match: Automatically overriding shape to:? *(?P<shape>\S*)
    examples: ["Dynamic dimensions required for input: images, but no shapes were provided. Automatically overriding shape to: 1x3x1x1"]
    cause: trtexec set the dynamic dimensions to 1, so the engine takes only {shape}.
    fix: Give the real range, as "shapes" in a pipeline or as --minShapes, --optShapes and --maxShapes. If you did, spell the input's name as this line does.
  - id: dla-fallback
    kind: note
    match: Switching this layer's device type to GPU|on DLA, falling back to GPU
    examples:
      - "Layer 'pool' (REDUCE): Unsupported on DLA. Switching this layer's device type to GPU."
      - "Default DLA is enabled but layer prob is not running on DLA, falling back to GPU."
    cause: Some layers run on the GPU and not on DLA.
    fix: A pipeline counts them, and "max_fallback_layers" under "dla" sets a limit.
  - id: creator-twice
    kind: note
    match: Could not register plugin creator\W+(?P<name>\w+)
    examples: ["[TensorRT] ERROR: Could not register plugin creator:  FlattenConcat_TRT in namespace:"]
    cause: Two libraries register {name}, and the one that was loaded first is used.
    fix: Unless yours is meant to replace TensorRT's, give it another name.
  - id: torch-diagnostic
    kind: harmless
    match: '=+ \d+ NONE \d+ NOTE \d+ WARNING 0 ERROR|log level: Level\.ERROR'
    examples: ['======================= 0 NONE 0 NOTE 0 WARNING 0 ERROR ========================']
    cause: torch's exporter counts no errors.
  - id: cmake-targets-missing
    kind: note
    match: 'imported targets are referenced, but are missing: (?P<name>[\w:.+-]+)'
    examples: ['CMake Warning at CMakeLists.txt:5 (find_package): The following imported targets are referenced, but are missing: jetson-utils']
    cause: A package counts as not found, since it needs {name}.
    fix: Call find_package({name}) before it.
  - id: cmake-warning
    kind: harmless
    match: 'CMake (?:Deprecation )?Warning.*'
    examples: ['CMake Warning at CMakeLists.txt:106 (find_package): Could not find a package configuration file provided by "VPI"']
    cause: CMake goes on after a warning.
  - id: camera-probe
    kind: harmless
    match: '\(no element "nvcamerasrc"\)'
    examples: ['[gstreamer]    (no element "nvcamerasrc")']
    cause: jetson-inference tries JetPack 3's camera element too.
  - id: cpuinfo-probe
    kind: harmless
    match: 'Error in cpuinfo: prctl\(PR_SVE_GET_VL\) failed'
    examples: ['Error in cpuinfo: prctl(PR_SVE_GET_VL) failed']
    cause: The CPU has no SVE, and the program goes on without it.
  - id: video-probe
    kind: harmless
    match: 'Failed to query video capabilities.*|Cannot query video position.*|Failed to load module "canberra.*|sh: 1: (?:lsmod|modprobe): not found|Gdk-CRITICAL.*'
    examples: ['Failed to query video capabilities: Inappropriate ioctl for device']
    cause: A video or desktop library tries a feature, and goes on without it.
  - id: thread-affinity
    kind: note
    match: pthread_setaffinity_np failed for thread.*
    examples: ['[E:onnxruntime:Default, env.cc:254 ThreadMain] pthread_setaffinity_np failed for thread: 17329, error code: 22']
    cause: onnxruntime pins threads to CPU cores that this power mode has switched off. It runs all the same.
    fix: Set intra_op_num_threads, or choose a power mode with all cores.
  - id: class-count
    kind: note
    match: 'Num classes mismatch\. Configured: ?(?P<set>\d+), detected by network: ?(?P<has>\d+)'
    examples: ['WARNING: Num classes mismatch. Configured:3, detected by network: 80']
    cause: DeepStream's config has {set} classes, and its parser or model has {has}.
    fix: Set num-detected-classes, and the parser's own number, to the model's. Compile the parser again, and delete the old engine.
  - id: shadowed-name
    kind: note
    match: File "(?:[^"]*[/\\])?(?P<name>tensorrt|onnx|onnxruntime|torch|cv2|pycuda|ultralytics)\.py", line \d+, in <module>
    examples: ['File "/home/me/tensorrt.py", line 9, in <module>']
    cause: A script is named {name}.py, so Python imports it in place of the package.
    fix: Rename the script.
