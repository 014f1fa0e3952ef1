# DeepStream, jetson-inference and tensorrtx
format: 1
messages:
  - id: deconvolution-weights
    match: 'DECONVOLUTION:GPU: ?kernel weights has count'
    examples: ['[TRT] [E] 3: up.0:0:DECONVOLUTION:GPU:kernel weights has count 2097152 but 4194304 was expected']
    cause: torch2trt's converter gave TensorRT a transposed convolution whose weights do not fit the layer.
    fix: Use another release of torch2trt, or export to ONNX and run `jetfarm check MODEL --target {target}`.
  - id: weights-count
    match: kernel weights has count [1-9]\d* but \d+ was expected|count of [1-9]\d* weights in kernel|Number of unused weights left
    examples: ["(Unnamed Layer* 201) [Convolution]: kernel weights has count 3456 but 32640 was expected"]
    cause: The weights do not fit the network that is built, by the number of classes, the model's size, the input's channels or a layer's groups.
    fix: Set the class count and the variant (n, s, m) to those of the weights, compile again, and rebuild the engine. At a first layer, check that the input is CHW; at a depthwise one, its groups.
  - id: plugin-fields
    match: Assertion \W?fc->nbFields == \d+\W? failed
    examples: ['yololayer.cu:289: createPlugin(): Assertion `fc->nbFields == 2'' failed.']
    cause: The plugin was given another number of fields than it takes. The code that adds the layer and the plugin are of different versions.
    fix: Take both from one revision, and compile in an empty folder.
  - id: weights-missing
    match: \b\w+\.count > 0 \? \(\w+\.values != nullptr\)|kernelWeights\.values != nullptr|Assertion .(?:scale_1|conv\d*|upsample\d*). failed|Not found .strides., please check|kernel weights has count 0 but
    examples:
      - "Parameter check failed at: ../builder/Network.cpp::addScale::434, condition: shift.count > 0 ? (shift.values != nullptr) : (shift.values == nullptr)"
      - "Assertion `scale_1' failed."
    cause: The .wts file belongs to another version of the model than the code builds.
    fix: Use the tensorrtx branch of the model's version, and make the .wts again with that branch's gen_wts.py.
  - id: layer-file-short
    match: Error reading file (?P<name>\S+) with n of float
    examples: ['Error reading file yolo4/layers/c138.bin with n of float: 65280 seek: 0 size: 261120']
    cause: '{name} has fewer weights than the network needs. tkDNN builds it from another .cfg, often with other classes, than the weights were exported with.'
    fix: Use one .cfg for training, the export and the test program, and export again.
  - id: labels-missing
    match: Could not open labels file|Failed to open label file|LoadClassLabels\(\) failed to (?:find|open)
    examples: ['Error in NvDsInferContextImpl::parseLabelsFile() [UID = 1]: Could not open labels file:/app/labels.txt']
    cause: The labels file is not where the program looks.
    fix: Correct its path. DeepStream's labelfile-path is relative to its config file's folder.
  - id: output-not-writable
    match: 'Could not open file (?P<name>.{1,300}) for writing|Serialize engine failed to file: (?P<name_2>\S+)'
    examples: ['ERROR from sink_sub_bin_sink1: Could not open file "out.mp4" for writing.']
    cause: The program could not write {name}.
    fix: Name a folder that exists, and that this user may write to. DeepStream's own folders belong to root.
    survivable: true
  - id: url-as-file
    match: No such file \"(?P<name>(?:rtsp|https?|file)://)
    examples: ['No such file "rtsp://192.168.1.9:8554/media"']
    cause: An address ({name}) was given to filesrc, which reads only plain paths.
    fix: Use uridecodebin or rtspsrc, or give a path.
  - id: model-file-missing
    match: model file '.{0,300}' was not found|Cannot access (?:ONNX|UFF|caffemodel|prototxt) file|(?:ONNX|Darknet \w+) file does not exist|Unable to load weight file|Could not open file(?!.{0,300} for writing)|Input file cannot be found|NO_SUCHFILE|Error opening engine file|read \S+\.(?:engine|trt) error!|failed to find model manifest|^\[TRT\] +failed to download|Failed to open TLT encoded model file|failed to (?:load topology json|find topology file)|gstDecoder -- couldn't find file|imageLoader -- failed to find|failed to find file '|Cannot access mean image file|No such file "[^"]*"$|YOLO config file or weights file is not exist
    examples:
      - "error:  model file 'networks/ssd.onnx' was not found."
      - "ERROR: Cannot access ONNX file '/app/model.onnx'"
    cause: A file of the model, or another input, is not where the program looks.
    fix: Check the path and the download. DeepStream reads a relative path from its config file's folder.
  - id: legacy-model
    match: does not support legacy (?P<name>caffe|UFF) models
    examples: ['Error: TensorRT 10.3 does not support legacy caffe models.']
    cause: TensorRT 10 has no {name} parser, which most of jetson-inference's own models need.
    fix: Use an ONNX model, or JetPack 6.0 or earlier. `jetfarm convert` turns a UFF model into ONNX.
  - id: model-format
    match: model format 'custom' not supported|couldn't find built-in \w+ model|invalid built-in network was requested
    examples: ["[TRT]    model format 'custom' not supported by jetson-inference"]
    cause: jetson-inference does not know this model's name or format.
    fix: Give the path of an .onnx file. `jetfarm convert` turns a UFF model into one.
  - id: deepstream-batch
    match: Backend has maxBatchSize (?P<has>\d+) whereas (?P<wanted>\d+) has been requested
    examples: ["Backend has maxBatchSize 1 whereas 2 has been requested"]
    cause: The engine takes a batch of {has}, and DeepStream asks for {wanted}.
    fix: Export the model with a dynamic batch or one of {wanted}, and delete the old engine; or lower batch-size.
    survivable: true
  - id: deepstream-no-model
    match: no model file matched
    examples: ['ERROR: failed to build network since there is no model file matched.']
    cause: DeepStream could not use the engine, which is missing or does not fit its config, and the config names no model to build one from.
    fix: Correct model-engine-file, batch-size and network-mode, or add onnx-file.
    survivable: true
  - id: parser-name-trailing
    match: dlsym failed to get func (?P<name>\w+) (?:#| )
    examples: ['dlsym failed to get func NvDsInferParseYolo # Custom parser pointer']
    cause: A comment or space after {name} in the config became part of the function's name.
    fix: Put comments on lines of their own, and remove what follows the value.
  - id: parser-name
    match: dlsym failed to get func (?P<name>\w+)|Could not find Custom Engine Creation Function '(?P<name_2>\w+)
    examples: ['Detect-postprocessor failed to init resource because dlsym failed to get func NvDsInferParseYolo pointer']
    cause: The custom library has no function {name}.
    fix: Check custom-lib-path, and that the name is spelt as the library exports it, with no space after it.
  - id: deepstream-parser
    match: Could not find (?:output )?(?:coverage|bbox) layer (?:for|while) parsing|Could not find output layer in bbox parsing|Failed to find custom parse function|NvDsInferParse\w+ ?\(.{0,400}Assertion|Custom parse function not found
    examples: ["Error in NvDsInferContextImpl::parseBoundingBox() <nvdsinfer_context_impl_output_parsing.cpp:59> [UID = 1]: Could not find output coverage layer for parsing objects"]
    cause: DeepStream has no box parser that fits this model's outputs.
    fix: Set parse-bbox-func-name and custom-lib-path to the model's own parser, and export the model as that parser expects.
  - id: deepstream-channels
    match: input format specified but network input channels is not
    examples: ["RGB/BGR input format specified but network input channels is not 3"]
    cause: The model's input is not what DeepStream's config says, often because it is NHWC.
    fix: "`jetfarm inspect MODEL` shows the input. Set network-input-order and model-color-format to fit."
  - id: deepstream-transform
    match: NvBufSurfTransform failed with error
    examples: ["error: NvBufSurfTransform failed with error -2 while converting buffer"]
    cause: DeepStream could not scale or convert a frame for the model.
    fix: Set scaling-compute-hw=1 to use the GPU, clip boxes to the frame, and set input-object-min-width and -height to skip tiny crops.
  - id: deepstream-config-missing
    match: 'Failed to load (?:config|uri) file: No such file'
    examples: ['Failed to load config file: No such file or directory']
    cause: A config file of DeepStream is not at its path.
    fix: Check the path after -c, and config-file in it, which is relative to that file's folder.
  - id: plugin-input-size
    match: 'getOutputDimensions\(.{0,100}Assertion .(?P<condition>inputs\[.{1,100}?). failed'
    examples: ['yolo_layer.cu:116: virtual nvinfer1::Dims nvinfer1::YoloLayerPlugin::getOutputDimensions(int, const nvinfer1::Dims*, int): Assertion `inputs[0].d[1] == mYoloHeight'' failed.']
    cause: 'A plugin''s settings do not fit the shape of its input. It needs: {condition}'
    fix: Give it the model's own input size and number of classes.
  - id: deepstream-value
    kind: general
    match: Error[.:] (?:Invalid value for|Negative|Could not parse \w[\w ]* path|'[\w-]+' array length).{0,100}|Number of offsets\(\d+\) not equal.{0,60}|Attributes specified for class \d+ while.{0,80}|Mismatch between ppm mean image.{0,80}|Batch-size \(\d+\) more than maximum.{0,40}|cluster mode \d+ not supported.{0,40}|Key file (?:contains|does not).{1,160}|YOLO config file or weights file is not specified|Yolo type is not defined from config file name.{0,80}
    examples: ['Error: Could not parse model engine file path']
    cause: "A value in DeepStream's config is not valid: {found}"
    fix: Correct it. A path is relative to its config file's folder, and must exist.
  - id: deepstream-config
    kind: general
    match: 'Failed to parse config file|Configuration file parsing failed|<parse_\w+:\d+>: parse_\w+ failed'
    examples: ['** ERROR: <main:630>: Failed to parse config file ''app.txt''']
    cause: DeepStream could not read a config file.
    fix: Check its path, the paths in it, and that its keys exist in this DeepStream.
  - id: inference-not-built
    match: module 'jetson[._](?:inference|utils)' has no attribute '(?:imageNet|detectNet|segNet|gstCamera|videoSource|loadImage\w*)'|No module named '?jetson(?:[._](?:inference|utils)\w*)?\b
    examples: ["AttributeError: module 'jetson.inference' has no attribute 'imageNet'"]
    cause: jetson-inference's bindings are not built or installed for this Python, or are very old.
    fix: Install libpython3-dev, then run cmake, make, `sudo make install` and `sudo ldconfig` again.
  - id: mmdeploy-plugins
    match: Could not load the library of tensorrt plugins
    examples: ['mmdeploy - WARNING - Could not load the library of tensorrt plugins.']
    cause: MMDeploy's plugin library is not built, so TensorRT lacks its operators.
    fix: Build it with -DMMDEPLOY_TARGET_BACKENDS=trt.
    with: parsing-failed
    even_as_warning: true
  - id: mmcv-plugins
    match: TensorRT plugin should be compiled
    examples: ['AssertionError: TensorRT plugin should be compiled.']
    cause: mmcv was installed without its TensorRT plugins.
    fix: Build mmcv-full with MMCV_WITH_OPS=1, MMCV_WITH_TRT=1 and TENSORRT_DIR, or use MMDeploy.
  - id: tao-key
    match: 'please check the encoding key|UffParser: (?:Could not read buffer|Could not parse MetaGraph|UFF buffer empty)|UffParser: Unsupported number of graph 0|Error: no input dimensions given'
    examples: ['[ERROR] UffParser: Could not parse MetaGraph from /tmp/file8doOYv']
    cause: The model could not be decoded. Its file is missing, empty or damaged; or, for TAO's .etlt, the key is wrong or the converter too old.
    fix: Check the path, and use the key that the model was exported with and the converter for this JetPack.
  - id: labels-count
    match: didn't load expected number of class descriptions +\((?P<has>\d+) of (?P<wanted>\d+)\)
    examples: ["[TRT]    imageNet -- didn't load expected number of class descriptions  (6 of 4)"]
    cause: The labels file has {has} lines, and the model has {wanted} classes.
    fix: Use the labels that the model was trained with, and remove empty lines.
  - id: darknet-layer
    match: 'Unsupported layer type --> "(?P<name>\w+)|(?:Activation|Pooling) not supported: (?P<name_2>\w+)|(?:ValueError|TypeError): (?P<name_3>\w+) (?:layer|activation) not supported|Assertion .[^'']{0,60}at\("(?P<name_4>activation)"\) =='
    examples: ['Unsupported layer type --> "sam"']
    cause: 'This converter does not implement what the Darknet .cfg asks for: {name}.'
    fix: Use a newer version of the converter, or export the model to ONNX.
  - id: darknet-outputs
    match: bad number of (?:yolo layers|network outputs|outputs|scales)|Assertion .input_multiplier ==|assert size % 7 == 0|unexpected output dimensions|assert size == grid_sizes
    examples: ['ValueError: bad number of yolo layers: 2 vs. 3']
    cause: The model's outputs are not those that the script expects from its name or .cfg file.
    fix: Convert it again with this program's own exporter, from the .cfg of these weights.
  - id: yolo-plugin-absent
    match: (?:cannot|Failed to) get (?P<name>\w+) plugin creator|failed to load \S*(?P<name_2>libyolo_layer\.so)
    examples: ['RuntimeError: cannot get YoloLayer_TRT plugin creator']
    cause: The plugin {name} is not built, or was built against another TensorRT than Python loaded.
    fix: Run make in the plugins folder, against this TensorRT.
  - id: yolo-plugin-anchors
    match: '~YoloLayerPlugin\(\). Assertion'
    examples: ['yololayer.cu:52: virtual nvinfer1::YoloLayerPlugin::~YoloLayerPlugin(): Assertion `0'' failed.']
    cause: tensorrtx's YOLO plugin failed in a CUDA call as it freed its anchors. Often the .wts file has none, or the code is a faulty revision.
    fix: Use the tensorrtx branch of the model's version, and make the .wts again with that branch's gen_wts.py.
  - id: weights-file
    match: Invalid weight map file|Invalid \.wts file
    examples: ['common.hpp:99: loadWeights(std::string): Assertion `count > 0 && "Invalid weight map file."'' failed.']
    cause: The .wts file is empty, cut short, or not in this program's format.
    fix: Check its path and size, and make it again with this repository's gen_wts.py.
  - id: calibration-image
    match: Failed to read image for calibration
    examples: ['Failed to read image for calibration']
    cause: The INT8 calibrator could not read one of its images, so the build has no scales.
    fix: Check each path in the calibration list, from the working folder, and delete the calibration table.
  - id: calibrator-needs-opencv
    match: OpenCV is required to run INT8 calibrator|INT8_CALIB_\w+ not set
    examples: ['OpenCV is required to run INT8 calibrator']
    cause: There is no calibration table, and DeepStream-Yolo is not set up to make one.
    fix: Build its library with OPENCV=1, and set INT8_CALIB_IMG_PATH and INT8_CALIB_BATCH_SIZE.
  - id: deepstream-dims
    match: 'setDimensions::\d+, condition: std::all_of\(dims\.d.{0,80}>= 0|bindings has wildcard dims|Explicit config dims is invalid|dims\.nbDims in config does not match|input-dims is not correct'
    examples: ['ERROR: ImplicitTrtBackend initialize failed because bindings has wildcard dims']
    cause: The model's input is dynamic or has another shape, and the config does not give the right one.
    fix: Set infer-dims to the input's shape without the batch, or export with a fixed size.
  - id: deepstream-input
    match: default input_layer is not a image
    examples: ['Infer Context default input_layer is not a image[CHW]']
    cause: nvinfer feeds the engine's first input, and that is no image of three axes.
    fix: Export the model with the image as its first input, in NCHW.
  - id: deepstream-no-batch
    match: NvDsBatchMeta not found for input buffer
    examples: ['error: NvDsBatchMeta not found for input buffer.']
    cause: Frames reach nvinfer without nvstreammux's metadata.
    fix: Put nvstreammux before it, even for one source.
  - id: deepstream-property
    match: object of type .(?P<kind>Gst\w+). does not have property .(?P<name>[\w-]+)|no property "(?P<name_2>[\w-]+)" in element "(?P<kind_2>\w+)|object class '(?P<kind_3>Gst\w+)' has no property named '(?P<name_3>[\w-]+)
    examples: ["TypeError: object of type `GstNvTracker' does not have property `enable_batch_process'"]
    cause: In this DeepStream or GStreamer, {kind} has no property {name}.
    fix: Remove it, or use the samples of this version.
  - id: deepstream-broker
    match: unable\\? to\\? connect\\? to\\? broker|Failed to connect to broker|nvds_msgapi_\w+ .{0,20}Unable to publish
    examples: ['unable to connect to broker library']
    cause: The message sink cannot connect to its broker.
    fix: Start the broker, correct msg-broker-conn-str, or disable that sink.
  - id: deepstream-tracker
    match: 'gstnvtracker: (?:Failed to (?:open low-level lib|initilaize low level lib|create batch context)|dlopen error)'
    examples: ['gstnvtracker: Failed to open low-level lib at /opt/nvidia/deepstream/deepstream/lib/libnvds_mot_klt.so']
    cause: The tracker's library did not start. It, its config or a library that it needs is missing, or it does not fit this DeepStream.
    fix: Correct ll-lib-file and ll-config-file, and run ldd on it. From DeepStream 6 on, it is libnvds_nvmultiobjecttracker.so.
    survivable: true
  - id: deepstream-memory-type
    match: mapping of memory type \(\d\) not supported|Currently we only support RGBA
    examples: ['nvbufsurface: mapping of memory type (0) not supported']
    cause: The CPU cannot read a frame of this memory type or colour format.
    fix: Convert it to RGBA first, and set nvbuf-memory-type to one that this machine can map.
  - id: deepstream-copy
    match: 'nvbufsurftransform_copy\.cpp:\d+: => Failed in mem copy'
    examples: ['nvbufsurftransform_copy.cpp:341: => Failed in mem copy']
    cause: nvvideoconvert could not copy a frame, as with DeepStream 7.1 on JetPack 6.2.
    fix: Set copy-hw=2 on nvvideoconvert.
  - id: triton-model
    match: unexpected platform type \w+|failed to load '[\w.-]+', no version is available|inference request batch-size must be <= \d+|input or output layers are empty|failed to open text file for read \S+config\.pbtxt
    examples: ["ERROR: failed to load 'centerface', no version is available"]
    cause: 'Triton cannot serve the model as it is set up: {found}'
    fix: Put it in a numbered folder, with a backend that this Triton has and a config.pbtxt that lists its tensors and max_batch_size. `jetfarm export --as triton` writes such a folder.
  - id: triton-backend
    match: unable to find (?:'libtriton_(?P<name>\w+)\.so'|backend library for backend '(?P<name_2>\w+)')
    examples: ['UNAVAILABLE: Invalid argument: unable to find ''libtriton_tensorrt_plan.so'' for model ''detector''']
    cause: This Triton has no backend {name}.
    fix: Correct `backend` in config.pbtxt (for an engine it is tensorrt), or install that backend and set --backend-directory.
  - id: triton-no-gpu
    match: has kind KIND_GPU but no GPUs are available|must be KIND_GPU and must specify at least one GPU
    examples: ['instance group resnet_0 of model resnet has kind KIND_GPU but no GPUs are available']
    cause: The model needs a GPU, and Triton has none that it can use.
    fix: Run it with --runtime nvidia. On a Nano or TX1, add --min-supported-compute-capability=5.3.
  - id: triton-load
    kind: general
    match: 'failed to load ''(?P<name>[\w.-]+)'' version \d+: (?P<why>.{1,200})'
    examples: ['failed to load ''greedy'' version 1: Internal: failed to connect to all addresses']
    cause: 'Triton''s backend could not load the model {name}: {why}'
    fix: Compare config.pbtxt with the model, and try the model alone. `jetfarm export --as triton` writes a folder that fits an engine.
  - id: paddle-shapes
    match: some trt inputs dynamic shape info not set|please enable trt dynamic.?shape mode|Input shapes are inconsistent with the model
    examples: ['ValueError: (InvalidArgument) some trt inputs dynamic shape info not set, check the INFO log above for more details.']
    cause: An input of a part that Paddle runs in TensorRT, perhaps an inner tensor, varies in shape and has no range.
    fix: Collect the ranges with collect_shape_range_info and use enable_tuned_tensorrt_dynamic_shape, name each in set_trt_dynamic_shape_info, or keep to one shape.
  - id: paddle-without-tensorrt
    kind: general
    match: Pass tensorrt_subgraph_pass has not been registered|Please use the paddle inference library compiled with tensorrt|compiled with TensorRT, but TensorRT dynamic library is not found
    examples: ['Pass tensorrt_subgraph_pass has not been registered.']
    cause: Paddle cannot use TensorRT. It was built without it, or does not find libnvinfer.so.
    fix: Install a Paddle built for this JetPack's TensorRT, with that library on LD_LIBRARY_PATH.
  - id: inference-too-old
    match: importing (?P<name>ONNX|UFF) models is not supported in TensorRT
    examples: ['[TRT]   importing ONNX models is not supported in TensorRT 4.0 (version >= 5.0 required)']
    cause: jetson-inference reads {name} only from TensorRT 5 on.
    fix: Upgrade JetPack.
  - id: frame-missing
    match: wasn't passed a valid cudaImage
    examples: ['Exception: jetson.utils -- function wasn''t passed a valid cudaImage or cudaMemory object']
    cause: Capture() timed out and returned None, and the script passed that on.
    fix: Skip such frames. If none ever comes, try the camera with video-viewer.
    with: capture-timed-out
  - id: inference-image
    match: (?:Net::\w+\(\)|Render\(\)) -- unsupported image format \((?P<name>\w+)\)|(?:wasn't passed a valid|should be) (?P<name_2>cudaImage)|failed to get input array pointer from (?P<name_3>PyCapsule)
    examples: ['[TRT]    detectNet::Detect() -- unsupported image format (bgr8)']
    cause: jetson-inference was not given an RGB or RGBA cudaImage in mapped memory ({name}).
    fix: Convert it with cudaFromNumpy() or cudaConvertColor(), and capture with zeroCopy.
  - id: image-not-mapped
    match: cudaToNumpy\(\) needs to use CUDA mapped memory
    examples: ['Exception: jetson.utils -- cudaToNumpy() needs to use CUDA mapped memory as input']
    cause: The image is in memory that only the GPU can read.
    fix: Copy it into one from cudaAllocMapped() with cudaMemcpy(), or update jetson-inference.
  - id: inference-no-numpy
    match: compiled without NumPy array conversion support|module 'jetson.utils' has no attribute 'cuda(?:To|From)Numpy'
    examples: ['jetson.utils -- compiled without NumPy array conversion support (warning)']
    cause: jetson-utils was built before NumPy was installed.
    fix: Install python3-numpy, and build it again in an empty folder.
    survivable: true
  - id: mapped-memory
    match: cudaAllocMapped\(\) failed to allocate
    examples: ['Exception: jetson.utils -- cudaAllocMapped() failed to allocate memory']
    cause: jetson-utils got no mapped memory. RAM ran out, or the size asked for is zero or wrong.
    fix: Allocate once, outside the loop over frames, and pass width, height and format by name.
  - id: inference-output
    match: failed to save (?:\d+x\d+ image|the image)|invalid extension format
    examples: ["[image]  failed to save 1024x683 image to 'images/test/output_0.jpg'"]
    cause: 'The output image could not be written: its folder is missing or not writable, or its name has no image ending.'
    fix: Make the folder first, and name a .jpg or .png file.
  - id: inference-no-container
    match: 'cannot find compatible jetson-inference docker container|cannot open ''/etc/nv_tegra_release''|docker/containers/scripts/l4t_version\.sh: No such file'
    examples: ['cannot find compatible jetson-inference docker container for L4T R32.7.4']
    cause: The script has no container for this L4T, or could not read which L4T this is.
    fix: Run it on a Jetson, from a current checkout with its submodules; or build from source.
