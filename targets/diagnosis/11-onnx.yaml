# Parsing ONNX
format: 1
messages:
  - id: lfs-pointer
    match: ModelProto" has no field named "version"
    examples: ["Error parsing text-format onnx2trt_onnx.ModelProto: 1:9: Message type \"onnx2trt_onnx.ModelProto\" has no field named \"version\"."]
    cause: The file is a Git LFS pointer, not the model.
    fix: Run `git lfs install` and `git lfs pull`, or download the model itself.
  - id: not-onnx
    match: 'Error parsing text-format \w+\.ModelProto|INVALID_PROTOBUF|Protobuf parsing failed|DecodeError: Error parsing message|^ONNX IR version: +0\.0\.0'
    examples: ["[libprotobuf ERROR google/protobuf/text_format.cc:298] Error parsing text-format onnx2trt_onnx.ModelProto: 1:1: Invalid control characters encountered in text."]
    cause: The file is missing, empty or damaged, or is not ONNX.
    fix: Check its path. `jetfarm inspect MODEL` says what it is. Download or export it again.
    survivable: true
  - id: oss-plugin-missing
    match: (?:Unsupported operation _|could not find plugin:? )(?P<name>(?:BatchTilePlugin|MultilevelProposeROI|MultilevelCropAndResize|GenerateDetection|ResizeNearest|SpecialSlice|DetectionLayer|ProposalLayer|PyramidROIAlign|BatchedNMSDynamic|NMSDynamic)_TRT|ProposalDynamic|CropAndResizeDynamic)
    examples: ['UffParser: Validator error: FirstDimTile_2: Unsupported operation _BatchTilePlugin_TRT']
    cause: '{name} is one of NVIDIA''s own plugins. They were not registered, or this libnvinfer_plugin is too old to have it.'
    fix: Call initLibNvInferPlugins first. If it is still missing, build libnvinfer_plugin from TensorRT OSS for this version, and load that.
  - id: operator-missing
    match: '(?:getPluginCreator could not find plugin|Cannot find plugin|No importer registered for op):? (?P<name>\w+)|No converter registered for op type: (?P<name_2>\w+)|operator: (?P<name_3>\w+) \(check\w+\): UNSUPPORTED_NODE: false'
    examples:
      - "getPluginCreator could not find plugin MyLayer version 1"
      - "No importer registered for op: MyLayer"
    cause: This TensorRT has no {name}, neither built in nor as a loaded plugin.
    fix: If it is your plugin, list it under "plugins". Otherwise `jetfarm check MODEL --target {target}` lists all that is missing, and what `adapt` fixes.
    fix_before:
      7.1: ONNX takes no plugins before TensorRT 7.1. `jetfarm check MODEL --target {target}` says whether `adapt` can rewrite it into built-in layers.
    cases: &operators
      NonZero:
        cause: The shape of NonZero's output depends on the data. No plugin can do that before TensorRT 8.5.
        fix: "If it is part of an NMS, `jetfarm adapt MODEL --target {target}` replaces that. Otherwise end the model before that node, or use TopK with a fixed count."
        solved_in: 8.5
      LayerNormalization:
        cause: This TensorRT has no LayerNormalization.
        fix: "`jetfarm adapt MODEL --target {target}` replaces it. An export below opset 17 also parses, but may overflow in FP16."
        solved_in: 8.6
      HardSwish:
        cause: This TensorRT has no HardSwish.
        fix: "`jetfarm adapt MODEL --target {target}` rewrites it as x * HardSigmoid(x)."
        solved_in: 8.4
      Mod:
        cause: This TensorRT has no Mod.
        fix: "`jetfarm adapt MODEL --target {target}` rewrites it as arithmetic or as the shipped plugin."
        solved_in: 8.5
      GridSample:
        cause: This TensorRT has no GridSample.
        fix: "`jetfarm check MODEL --target {target}` says whether the shipped plugin can stand in."
        solved_in: 8.5
      RoiAlign:
        cause: This TensorRT has no RoiAlign.
        fix: "`jetfarm adapt MODEL --target {target}` rewrites it as matrix products, if its sampling_ratio is fixed."
        solved_in: 8.5
      Einsum:
        cause: This TensorRT has no Einsum.
        fix: Write it as MatMul and Transpose; `jetfarm check MODEL --target {target}` says whether `adapt` can.
        solved_in: 8.2
      NonMaxSuppression:
        cause: This TensorRT has no NonMaxSuppression.
        fix: "`jetfarm adapt MODEL --target {target}` puts the library's NMS in its place, or names the tensors to cut at."
        fix_before:
          7.1: ONNX takes no plugins before TensorRT 7.1. End the model before that node, with `jetfarm adapt --output NAME`, and finish on the CPU.
        solved_in: 8.0
      EfficientNMS_TRT:
        cause: TensorRT has EfficientNMS_TRT only from 8.0 on, and only after initLibNvInferPlugins.
        fix: "Call initLibNvInferPlugins first. `jetfarm adapt MODEL --target {target}` puts the library's NMS in its place where TensorRT's is absent or wrong."
        fix_before:
          7.1: ONNX takes no plugins before TensorRT 7.1. End the model before that node, with `jetfarm adapt --output NAME`, and finish on the CPU.
  - id: node-not-found
    match: 'While parsing node number \d+ \[(?P<name>\w+)|op_type: \"(?P<name_2>\w+)\"|and operator: (?P<name_3>\w+)'
    with: plugin-not-found
    examples: ['While parsing node number 0 [MyLayer -> "y"]:']
    cause: This TensorRT has no {name}, neither built in nor as a loaded plugin.
    fix: If it is your plugin, list it under "plugins". Otherwise `jetfarm check MODEL --target {target}` lists all that is missing.
    cases: *operators
  - id: plugin-not-found
    match: Plugin not found, are the plugin name, version, and namespace correct|creator && "Plugin not found
    examples: ['Assertion failed: creator && "Plugin not found, are the plugin name, version, and namespace correct?"']
    cause: A node is neither built into this TensorRT nor a loaded plugin.
    fix: If it is your plugin, list it under "plugins". Otherwise `jetfarm check MODEL --target {target}` names it.
  - id: node-refused
    kind: symptom
    match: 'While parsing node number \d+ \[(?P<name>\w+)|op_type: \"(?P<name_2>\w+)\"|Invalid Node - (?P<name_3>[A-Z][A-Za-z]+)'
    examples: ['While parsing node number 7 [Gather -> "y"]:']
    cause: The ONNX parser refuses a {name} node. It lacks that operator, or the form in which the model uses it.
    fix: '`jetfarm check MODEL --target {target}` says which, and what `adapt` fixes.'
    cases: *operators
  - id: attribute-of-opset
    match: 'Attribute not found: (?P<name>axes|pads|split|starts|ends|scales|k|allowzero|shape)\b'
    examples: ["what():  Attribute not found: axes"]
    cause: The parser looks for the attribute {name}, which this model's opset keeps elsewhere or leaves out.
    fix: "`jetfarm adapt MODEL --target {target}` writes the node as this parser wants it. An export at opset 11 often parses too."
  - id: plugin-attribute
    match: "Attribute not found(?:: (?P<attribute>\\w+))?"
    examples: ["Attribute not found: alpha"]
    cause: A node lacks an attribute that the parser insists on. Its opset is later than the parser's, or it is a plugin's, of which TensorRT 7.1 needs all.
    fix: '`jetfarm adapt MODEL --target {target}` writes the node as this parser wants it.'
  - id: resize-mode
    match: 'This version of TensorRT only supports \w+ resize|Assertion failed: \(?mode == \"nearest\"|Assertion failed: \(?mode != \"cubic\"'
    examples: ['Assertion failed: (transformationMode == "asymmetric") && "This version of TensorRT only supports asymmetric resize!"']
    cause: This TensorRT lacks the interpolation or the coordinate mode of a Resize or Upsample.
    fix: "`jetfarm check MODEL --target {target}` says whether `adapt` has an exact rewrite. Otherwise export with nearest upsampling."
  - id: initializer-not-an-input
    match: 'Assertion failed: tensors\.count\('
    examples: ['Assertion failed: tensors.count(input_name)']
    cause: This old parser finds weights only if they are also listed as inputs, which IR version 4 stopped doing.
    fix: '`jetfarm adapt MODEL --target {target}` lists them, as does exporting with keep_initializers_as_inputs=True.'
  - id: node-input-unknown
    match: 'Assertion failed: \(?ctx->tensors\(\)\.count\('
    examples: ['[5] Assertion failed: ctx->tensors().count(inputName)']
    cause: The parser did not find an input of {node}. Usually that is an empty one, such as a Resize's roi.
    fix: '`jetfarm check MODEL --target {target}` names it, and says whether `adapt` fixes it.'
  - id: shape-input
    match: '(?<![\w./:-])(?P<name>[\w./:-]+): network input that is shape tensor must have type Int32'
    examples: ['Error Code 4: Internal Error (scale: network input that is shape tensor must have type Int32)']
    cause: The input {name} decides a shape, such as a Resize's, and this TensorRT takes only INT32 for that.
    fix: Export the model with that input as a constant.
  - id: shape-tensor
    match: applied to shape tensor must have|[Ss]hape tensor.{0,60}must (?:have type Int32|be 0D or 1D)|cannot be used to compute a shape tensor|output can not be used as shape tensor
    examples: ["Error Code 4: Internal Error (Reshape_3: IShuffleLayer applied to shape tensor must have 0 or 1 reshape dimensions: dimensions were [-1,2])"]
    cause: The model computes a shape in a way that this TensorRT refuses, as PyTorch's F.pad and repeat_interleave do.
    fix: '`jetfarm adapt MODEL --target {target}` folds that into a constant, if the input''s shape is fixed.'
  - id: if-branches
    match: IIfConditionalOutputLayer inputs must have the same shape|dimensions not compatible for if-conditional outputs
    examples: ["Error[4]: If_10910_OutputLayer: IIfConditionalOutputLayer inputs must have the same shape."]
    cause: The branches of an If differ in shape, as after torch.squeeze.
    fix: "`jetfarm adapt MODEL --target {target}` folds the If where its condition is fixed."
  - id: onnx-type
    match: 'legalUINT8 &&|Unsupported ONNX data type: (?P<name>\w+)|Found unsupported input type of|Found unsupported datatype \(\d+\)|Assertion failed: convertOnnxWeights\(|Assertion failed: convert_?[dD]type\('
    examples: ["Unsupported ONNX data type: UINT8 (2)"]
    cause: The model uses a data type that this TensorRT lacks.
    fix: "`jetfarm check MODEL --target {target}` names the tensor, and says whether `adapt` fixes it."
    survivable: true
  - id: shapes-disagree
    match: '(?:(?<![\w/.])(?:\(Unnamed Layer\* \d+\) \[\w+\]|[\w/.]{1,200}): (?:[\w ]{0,30} )?)?(?:[Rr]eshape (?:changes|would change) volume|dimensions (?:must be|not) (?:conformable|compatible for)|elementwise inputs must have same dimensions|all concat input tensors must have the same dimensions|Reshape dimension of -1 has no solution|reshape wildcard -1 has (?:no|infinite)).{0,120}|aMatrix\.second == bMatrix\.first|all concat input tensors must have the same number of dimensions.{0,120}|uninferred dimensions are not an exact divisor|get_shape_size\(new_shape\) == get_shape_size|last dimension of input0 = \d+ and second to last.{0,80}|Error while computing output extent of node.{0,120}|output shape can not be computed'
    examples:
      - "Error Code 4: Miscellaneous (IShuffleLayer Reshape_982: reshape changes volume. Reshaping [25063500] to [1,500].)"
      - "Error Code 9: Internal Error (Mul_1152: broadcast dimensions must be conformable"
    cause: 'The shapes at a layer do not fit each other. The input''s size is not the model''s, or the exporter or converter wrote wrong ones: {found}'
    fix: Use the input shape of the export, or export again, with a current torch and exporter. `jetfarm check MODEL --target {target}` checks an ONNX file.
  - id: computed-weights
    match: must be an initializer|(?:inputs\.at\(\d\)|_input)\.is_weights\(\)|must be a initializer|only supports input \w+ as an initializer|\w+\.allValuesKnown\(\)|transposeWeights\(weights|should be initializers|is required to be an initializer|kernel_tensor_ptr->getDimensions
    examples: ["Assertion failed: inputs.at(1).is_weights()"]
    cause: An input of {node} is computed, and this parser needs a plain constant there.
    fix: '`jetfarm adapt MODEL --target {target}` folds it where it can. If it depends on the model''s input, replace the node.'
  - id: scalar-input
    match: '\[Unary\]: at least 1 dimensions? (?:are|is) required'
    examples: ['(Unnamed Layer* 137) [Unary]: at least 1 dimensions are required for input']
    cause: A unary operation is given a scalar, as in the arithmetic of shapes, and this TensorRT refuses that.
    fix: '`jetfarm adapt MODEL --target {target}` folds it, if the input''s shape is fixed.'
  - id: layer-rank
    match: 'at least (?:\d|three non-batch) dimensions? (?:are|is) required for input|must have (?:at least )?\d dimensions|nbSpatialDims == (?:2 && kernel_weights|kernelWeights)|Assertion failed: dims\.nbDims == [34]\b(?! \|\|)'
    examples: ["(Unnamed Layer* 1) [Convolution]: at least 4 dimensions are required for input"]
    cause: A layer's input has another number of axes than it takes. Often the batch axis is missing, or an earlier layer failed.
    fix: "With an explicit batch, which ONNX needs, give the input its batch axis (NCHW). `jetfarm check MODEL --target {target}` checks the shapes."
    survivable: true
  - id: parser-mismatch
    match: int\(\w+\) >= 0 && int\(\w+\) < EnumMax<
    examples: ["Parameter check failed at: optimizer/api/layers.cpp::setMode::3848, condition: int(mode) >= 0 && int(mode) < EnumMax<SliceMode>()"]
    cause: TensorRT was given a setting that it does not have, as by a parser or headers of a later release.
    fix: Use the parser and headers of this very TensorRT, as JetPack installs them.
  - id: external-weights
    match: Failed to open file:|external data.{0,80}(?:not exist|not found)
    examples: ["onnx2trt_utils.cpp:1533: Failed to open file: model.onnx.data"]
    cause: A file of the model, such as its external weights, could not be opened.
    fix: Copy all the model's files into one folder, and parse it from its file, by a full path.
  - id: qdq-refused
    match: 'only supports symmetric quantization|shiftIsAllZeros|Network contains Q/DQ.{0,80}int8|Int8 precision has been set for a layer.{0,80}not configured|_quantize_scale_node: \w+ weights has count|incorrectly marked as an int8 node'
    examples: ["Assertion failed: shiftIsAllZeros(zeroPoint) && \"TRT only supports symmetric quantization\""]
    cause: The model's Q/DQ nodes do not suit this build. TensorRT needs zero points of 0, INT8 switched on, layers that take INT8, and version 8 for scales by channel.
    fix: Quantize symmetrically, leave out the layer that the log names, and build with int8; or start from the FP32 model.
  - id: bad-profile
    match: for profile \d+ (?:are|is) .{0,80}but input has static dimensions|Static model does not take explicit shapes|[Ii]nput \S+ is missing dimensions in profile|dynamic input is missing dimensions in profile|Cannot find input tensor with name|in profile \d+ are \[[\d,]+\] but input has static dimensions|in profile \d+ does not match network definition|number of dimensions is \d+ but profile \d+ has|Invalid inputs were provided to the optimization profile|k(?:OPT|MIN|MAX) values for profile \d+ violate shape constraints
    examples:
      - '[E] Static model does not take explicit shapes since the shape of inference tensors will be determined by the model itself'
      - 'input_1: number of dimensions is 4 but profile 0 has 3'
    cause: The shapes given to the builder do not fit the model.
    fix: "`jetfarm inspect MODEL` lists the inputs. Give a range for each dynamic one, and for no other, with sizes that the model takes."
  - id: no-profile
    match: Network has dynamic or shape inputs, but no optimization profile
    examples: ["Network has dynamic or shape inputs, but no optimization profile has been defined."]
    cause: The model has dynamic inputs, and TensorRT was not told their range.
    fix: Give it, as "shapes" in a pipeline or as --minShapes, --optShapes and --maxShapes.
  - id: training-mode
    match: does not support training_mode == 1
    examples: ['Assertion failed: !isTraining && "This version of TensorRT does not support training_mode == 1 in BatchNormalization."']
    cause: The model was exported in training mode.
    fix: Call model.eval() before the export, and keep track_running_stats on.
  - id: range-type
    match: For range operator with dynamic inputs, this version of TensorRT only supports INT32
    examples: ['Assertion failed: inputs.at(0).isInt32() && "For range operator with dynamic inputs, this version of TensorRT only supports INT32!"']
    cause: A Range takes floats that are computed, and this TensorRT has that only for INT32.
    fix: '`jetfarm adapt MODEL --target {target}` folds it where the sizes are fixed.'
  - id: ranks-differ
    match: nbDims == combined->getDimensions\(\)\.nbDims
    examples: ['[8] Assertion failed: tensor->getDimensions().nbDims == combined->getDimensions().nbDims']
    cause: The inputs of {node} differ in rank, and this old parser does not broadcast them.
    fix: Reshape both to one rank. `jetfarm check MODEL --target {target}` lists such nodes.
  - id: batch-axis-used
    match: 'Assertion failed: .{0,100}BATCH_DIM|first transpose is not valid|== get_shape_size\(old_shape\)'
    examples: ['[8] Assertion failed: perm.order[BATCH_DIM] == BATCH_DIM']
    cause: Before TensorRT 7, the parser hides the batch axis, and {node} moves, reads or changes it.
    fix: Leave axis 0 alone, or upgrade JetPack. `jetfarm adapt MODEL --target {target}` folds what depends only on shapes.
  - id: batch-axis
    kind: general
    match: 'Assertion failed: axis >= ?0 && axis < nbDims'
    examples: ['[8] Assertion failed: axis >= 0 && axis < nbDims']
    cause: The axis of {node} is out of range for this parser. TensorRT 7 takes few negative ones; earlier ones hide the batch axis, which x.view(x.size(0), -1) reads.
    fix: Use torch.flatten or fixed sizes. `jetfarm adapt MODEL --target {target}` folds such shapes.
  - id: input-type-refused
    match: Found invalid input type of (?P<name>\w+)|tensorPtr->getType\(\) != nvinfer1::DataType::k(?P<name_2>\w+)
    examples: ['[8] Found invalid input type of INT32']
    cause: In this TensorRT, {node} takes no {name} input.
    fix: Cast it to a float before the node, and back after it. `jetfarm check MODEL --target {target}` says whether `adapt` does so.
  - id: scale-not-positive
    match: Scale coefficients must all be positive
    examples: ['Assertion failed: scaleAllPositive && "Scale coefficients must all be positive"']
    cause: A QuantizeLinear or DequantizeLinear node has a scale that is zero, negative or NaN, as from a channel of zeros or a quantizer that was never calibrated.
    fix: Calibrate again, or raise such scales to a small positive number, and export again.
  - id: two-open-axes
    match: at most one dimension may be inferred
    examples: ['[TensorRT] ERROR: (Unnamed Layer* 486) [Shuffle]: at most one dimension may be inferred']
    cause: A reshape has more than one -1, usually its own and a dynamic batch.
    fix: Export with fixed shapes, or write out all sizes but one.
  - id: plugin-not-dynamic
    match: PluginV2Layer must be V2DynamicExt
    examples: ['(Unnamed Layer* 798) [PluginV2Ext]: PluginV2Layer must be V2DynamicExt when there are runtime input dimensions.']
    cause: A plugin that takes only fixed shapes is in a network with dynamic ones.
    fix: Fix the input's shape, or use the plugin's dynamic form, such as BatchedNMSDynamic_TRT.
  - id: resize-refused
    kind: general
    match: 'scales_weights\.shape\.nbDims == 1|scale_factors?\[\d\] == 1|Assertion failed: \(nbDims >= 1\) && \(nbDims <= 3\)'
    examples: ['[8] Assertion failed: scales_weights.shape.nbDims == 1']
    cause: This old parser upsamples only the height and width of an image, by constant scales, and {node} asks for something else.
    fix: Export with fixed scales, and use the parser of the installed TensorRT. `jetfarm check MODEL --target {target}` says whether `adapt` fixes it.
  - id: topk-too-large
    match: K exceeds the maximum value allowed|k > 0 && k <= MAX_TOPK_K|Failed to add TopK layer
    examples:
      - 'Error Code 4: Internal Error (/TopK: K exceeds the maximum value allowed (3840).)'
      - 'Assertion failed: layer && "Failed to add TopK layer."'
    cause: TensorRT refuses a TopK. Usually it asks for more values than the limit of 3,840.
    fix: Export with a smaller K. For a detector, `jetfarm adapt MODEL --target {target}` may replace the whole NMS.
  - id: pad-mode
    match: mode == \"constant\" && value == 0|only supports constant 0 padding|only supports padding on the outer two dimensions
    examples: ['[8] Assertion failed: mode == "constant" && value == 0']
    cause: A Pad reflects, repeats the edge, fills with another value or pads other axes. Before TensorRT 8.2, it takes only zeros around an image.
    fix: '`jetfarm check MODEL --target {target}` says whether `adapt` rewrites it.'
  - id: weights-type-refused
    match: invalid weights type of (?P<name>\w+)
    examples: ['Error[3]: onnx::QuantizeLinear_1205: invalid weights type of Int8']
    cause: 'A constant of type {name} reaches a layer that cannot take it: an Identity that the exporter added, or weights that another tool quantized.'
    fix: '`jetfarm adapt MODEL --target {target}` folds such nodes. Otherwise keep the weights as floats, behind Q/DQ pairs.'
  - id: prelu-slope
    match: slope tensor must be unidirectional broadcastable|running PRelu node.{0,400}Attempting to broadcast
    examples: ['[Parametric ReLU]: slope tensor must be unidirectional broadcastable to input tensor']
    cause: A PRelu's slope does not broadcast to its input, as one of shape [C] from MXNet.
    fix: Reshape it to [C, 1, 1].
  - id: loop-unsupported
    match: Loop API is not supported on this configuration
    examples: ['[TensorRT] ERROR: Loop API is not supported on this configuration.']
    cause: The model has a Loop, Scan or RNN, and this build of TensorRT 7 has no loops.
    fix: Unroll it in the export, link TensorRT dynamically, or upgrade JetPack.
  - id: topk-above-axis
    match: length of reduction axis \((?P<has>\d+)\) is smaller than K \((?P<wanted>\d+)\)
    examples: ['[TensorRT] ERROR: TopK_1080: length of reduction axis (950) is smaller than K (1000)']
    cause: A TopK asks for {wanted} values of only {has}.
    fix: Export with a smaller K, or raise the smallest input size.
  - id: slice-out-of-range
    match: slice is out of input range|ISliceLayer has out of bounds access
    examples: ['(Unnamed Layer* 0) [Slice]: slice is out of input range']
    cause: A Slice reaches past its input. The input's size is not the export's or, up to TensorRT 6, the parser misreads a step, as in YOLOv5's Focus.
    fix: Use the export's input size. `jetfarm check MODEL --target {target}` says whether `adapt` fixes it.
  - id: window-too-large
    match: volume\(windowSize\) < MAX_KERNEL_DIMS_PRODUCT
    examples: ['addPoolingNd::690, condition: allDimsGtEq(windowSize, 1) && volume(windowSize) < MAX_KERNEL_DIMS_PRODUCT']
    cause: A pooling window is too large or unknown, as in global pooling over a big or dynamic map.
    fix: Use ReduceMean or two smaller pools, or export with fixed shapes.
  - id: padding-negative
    match: set(?:Post|Pre)Padding::\d+, condition
    examples: ['layers.h::setPostPadding::667, condition: allDimsGtEq(postPadding, 0)']
    cause: A convolution's padding is negative or too large. In a ConvTranspose, output_padding is usually above the padding.
    fix: Export it with less output_padding, and pad afterwards.
  - id: bool-outside-myelin
    match: requires bool I/O but node can ?not be handled by Myelin
    examples: ['Error Code 2: Internal Error (Slice_79requires bool I/O but node can not be handled by Myelin.)']
    cause: This TensorRT cannot run that node on BOOL tensors, usually since its shapes are dynamic.
    fix: Cast to INT32 before it and back after it, or use fixed shapes. `jetfarm check MODEL --target {target}` says whether `adapt` does so.
  - id: scale-rank
    match: dims\.nbDims == 4 \|\| dims\.nbDims == 5
    examples: ['[8] Assertion failed: dims.nbDims == 4 || dims.nbDims == 5']
    cause: This parser could not bring the input of {node} to four axes, as for BatchNorm1d with dynamic shapes, or after an earlier layer failed.
    fix: Export with fixed shapes, or fold the normalization into the layer before it.
  - id: einsum-inputs
    match: nbInputs <= MAX_EINSUM_NB_INPUTS
    examples: ['condition: nbInputs > 0 && nbInputs <= MAX_EINSUM_NB_INPUTS']
    cause: An Einsum has more than the two inputs that TensorRT takes.
    fix: Split it into pairs or MatMuls, and export again.
  - id: output-constant
    match: at\(output\.name\(\)\)\.is_tensor\(\)
    examples: ['Assertion failed: _importer_ctx.tensors().at(output.name()).is_tensor()']
    cause: An output of the model is a constant, which this parser cannot mark.
    fix: Remove that output, or find out why the export made it constant.
  - id: operand-type
    match: Cast output type does not support (?P<name>\w+)|for layer that computes (?P<name_2>boolean) values|elementwise inputs must not be (?P<name_3>\w+)
    examples: ['Error Code 1: Internal Error (Cast output type does not support bool.)']
    cause: This TensorRT cannot run that layer on {name} values.
    fix: Keep the tensor as a float, or fold it. `jetfarm check MODEL --target {target}` says whether `adapt` does so.
  - id: onnx-assertion
    kind: general
    match: '(?:In (?:node ?-?\d+ .{0,200}?\(|function )\w+\)?:.{0,40}?|^\[\d+\] )Assertion failed:? (?P<why>.{1,200})|UNSUPPORTED_(?:NODE|GRAPH)\w*: (?P<why_2>.{1,200})'
    examples: ['In node 4 (importPad): UNSUPPORTED_NODE: Assertion failed: mode == "constant"']
    cause: 'The ONNX parser refuses {node} as the model uses it. It needs: {why}'
    fix: '`jetfarm check MODEL --target {target}` lists every such node, and what `adapt` fixes.'
  - id: input-dynamic
    match: 'addInput:: ?\d+, condition: isValidDims|onnx_dim\.dim_value\(\) != 0'
    examples: ['Parameter check failed at: ../builder/Network.cpp::addInput::671, condition: isValidDims(dims, hasImplicitBatchDimension())']
    cause: An input's dimensions are missing, zero or dynamic, which a network with an implicit batch cannot take.
    fix: For UFF or .etlt, give them in full (DeepStream's infer-dims or uff-input-dims). For ONNX, export a fixed shape or use an explicit batch.
