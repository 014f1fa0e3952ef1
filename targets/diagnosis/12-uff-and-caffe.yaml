# Parsing UFF and Caffe
format: 1
messages:
  - id: uff-reduce
    match: Reduce operator not supported
    examples: ["UFFParser: Parser error: global_max_pooling2d_1/Max: Reduce operator not supported"]
    cause: This UFF parser has no such reduction, which is how Keras writes global pooling. A segmentation fault may follow.
    fix: "`jetfarm adapt MODEL --target {target}` rewrites it as pooling, with no plugin and no upgrade."
  - id: uff-relu6
    match: Unsupported binary op (?:min|max) with constant (?:right|left)
    examples: ["UffParser: Parser error: conv1_relu/Minimum: Unsupported binary op min with constant right"]
    cause: The UFF parser takes no minimum or maximum with a constant, which is how Keras writes Relu6.
    fix: "`jetfarm adapt MODEL --target {target}` maps Relu6 to a Clip plugin."
    fix_before:
      5.0: "`jetfarm adapt MODEL --target {target}` rewrites it with Relu and scales, which need no plugin."
  - id: uff-unary
    match: Unary not supported for other non-constant node
    examples: ["UFFParser: Parser error: lambda_1/Abs: Unary not supported for other non-constant node"]
    cause: This UFF parser computes unary operations such as Abs only on constants.
    fix: "`jetfarm adapt MODEL --target {target}` rewrites Abs or maps it to the shipped plugin."
  - id: uff-operation
    match: Unsupported operation _(?P<name>\w+)
    examples: ["UffParser: Validator error: my_layer/Op: Unsupported operation _MyLayer"]
    cause: The UFF converter left {name} to a plugin, and no plugin of that name is loaded.
    fix: "`jetfarm check MODEL --target {target}` lists all such nodes, and what `adapt` fixes. `jetfarm plugin.new` starts a plugin."
    fix_before:
      5.0: TensorRT 4 has no plugin registry. `jetfarm check MODEL --target {target}` says whether `adapt` can rewrite the node.
    cases:
      Cast:
        cause: UFF has no Cast.
        fix: "`jetfarm adapt MODEL --target {target}` removes or folds casts that change nothing, and maps the rest to the Cast plugin."
        fix_before:
          5.0: "`jetfarm adapt MODEL --target {target}` removes or folds casts that change nothing. Any other needs a plugin, and TensorRT 4 has no registry."
        solved_in: 5.0
      AddV2:
        cause: The UFF converter does not know AddV2, TensorFlow's newer name for Add.
        fix: "`jetfarm adapt MODEL --target {target}` maps it to the built-in addition."
      ResizeNearestNeighbor:
        cause: UFF has no upsampling.
        fix: "`jetfarm adapt MODEL --target {target}` maps it to the shipped ResizeNearest plugin, in the right layout."
        fix_before:
          5.0: "`jetfarm adapt MODEL --target {target}` rewrites it as a transposed convolution, which needs no plugin."
      LeakyRelu:
        cause: This UFF parser has no LeakyRelu. A plugin with a fixed slope builds, and predicts wrongly.
        fix: "`jetfarm adapt MODEL --target {target}` maps it with the model's own slope, and the smoke test fails on a wrong one."
      Abs:
        cause: The UFF converter left Abs to a plugin without a warning, and no such plugin is loaded.
        fix: "`jetfarm adapt MODEL --target {target}` rewrites Abs or maps it to the shipped plugin."
  - id: function-not-implemented
    match: '(?:\[(?:TRT|TensorRT|E)\]:?|^ERROR:?|Parser error: \S+:) +(?:ERROR: )?Function not implemented'
    examples: ["[TensorRT] ERROR: UffParser: Parser error: up_sampling2d_1/ResizeNearestNeighbor: Function not implemented"]
    cause: The parser knows the layer's name but has no code for it, as with its own ResizeNearest on TensorRT 6.
    fix: "`jetfarm adapt MODEL --target {target}` maps upsampling to the shipped ResizeNearest plugin."
  - id: uff-plugin-input
    match: "CHECK failed: \\(index\\) < \\(current_size_\\)"
    examples: ["[libprotobuf FATAL repeated_field.h:1408] CHECK failed: (index) < (current_size_):"]
    cause: The parser looked for an input or weight that a node lacks. In a UFF SSD, that node is GridAnchor_TRT; in Caffe, the prototxt does not fit the weights.
    fix: For UFF, `jetfarm adapt MODEL --target {target}` gives it one. For Caffe, use the deploy prototxt of these weights.
  - id: uff-open-axes
    match: "Reshape: -1\\s+dimension specified more than 1 time"
    examples: ["UFFParser: Parser error: BoxPredictor_0/Reshape: Reshape: -1 dimension specified more than 1 time"]
    cause: This UFF parser reads an open batch as -1, and the new shape has another.
    fix: "`jetfarm adapt MODEL --target {target}` gives the reshape fixed sizes."
  - id: uff-output
    match: 'Output error: Output (?P<name>\S+) not found|UffException: (?P<name_2>\S+) was not found in the graph|[Ff]etch node (?P<name_3>\S+) doesn.t exist'
    examples: ["UffParser: Output error: Output NMS_1 not found"]
    cause: The graph has no node {name}. A plugin's later outputs, such as NMS_1, come with its node.
    fix: Name only nodes as outputs; `jetfarm inspect MODEL` shows the file's own.
  - id: integer-operand
    match: only activation types allowed as input to this layer
    examples: ["[TRT] [E] 3: add_1: only activation types allowed as input to this layer."]
    cause: A layer that takes only floats was given integers. In UFF, arithmetic with a constant and Pad are such layers.
    fix: "`jetfarm check MODEL --target {target}` names the node, and `jetfarm convert` turns a UFF file into ONNX."
  - id: uff-plugin-fields
    match: Could not create plugin object from Plugin Registry
    examples: ["UffParser: Parser error: concat_box_loc: Could not create plugin object from Plugin Registry. Only IPluginV2 type plugins are supported with Plugin Registry"]
    cause: The plugin exists, but could not be made. Often a field is missing, such as the axis of FlattenConcat_TRT.
    fix: "`jetfarm check MODEL --target {target}` names the fields that will not reach it."
  - id: uff-file
    match: '(?i:UffParser): (?:Could not open|Invalid UFF file)'
    examples: ['[TensorRT] ERROR: UffParser: Could not open model.uff']
    cause: The UFF file is not at that path, or is damaged.
    fix: Check the path and the conversion. `jetfarm inspect MODEL` says what a file is.
  - id: uff-cycle
    match: 'Graph error: Cycle graph detected'
    examples: ['[TensorRT] ERROR: UffParser: Graph error: Cycle graph detected']
    cause: The graph has a loop, as when nodes on both sides of another are collapsed into one plugin. UFF takes none.
    fix: Correct the nodes that are mapped to plugins, or let `jetfarm adapt MODEL --target {target}` map them.
  - id: uff-builtin-missing
    match: Unsupported operation (?P<name>[A-Z]\w+)
    examples: ['UFFParser: Validator error: Logits/SpatialSqueeze: Unsupported operation Squeeze']
    cause: This UFF parser lacks {name}, which the converter wrote. Often the converter is of a later TensorRT.
    fix: Convert with this TensorRT's own converter, or replace the node. `jetfarm convert` turns the model into ONNX.
  - id: uff-parser
    match: "(?i:UffParser): (?:Parser|Validator) error: (?P<why>.{1,200})"
    examples: ["UffParser: Parser error: conv/BiasAdd: The input to the Scale Layer is required to have a minimum of 3 dimensions."]
    cause: 'The UFF parser refused a node: {why}'
    fix: Often an input is not registered, or is registered as NHWC where NCHW is meant. `jetfarm check MODEL --target {target}` looks for that, and `jetfarm convert` turns the model into ONNX.
  - id: caffe-file
    match: "CaffeParser: Could not (?:parse|open) (?:binary |deploy )?(?:model )?file"
    examples: ["CaffeParser: Could not parse binary model file"]
    cause: A file of the Caffe model is missing, damaged or not Caffe.
    fix: Check both paths, and download the files again. `jetfarm inspect MODEL` says what a file is.
    survivable: true
  - id: nms-plugin-shape
    match: numPriors ?\* ?(?:numLocClasses|param\.numClasses)|#assertion\S{0,200}nmsPlugin\.cpp
    examples: ["nmsPlugin.cpp:135: Assertion `numPriors * param.numClasses == inputDims[param.inputOrder[1]].d[0]' failed."]
    cause: A check in an SSD's NMS plugin failed. In a build, its settings do not fit the model; in a run, its kernel failed.
    fix: Count the background in numClasses, and match inputOrder and the anchors to the graph; `jetfarm adapt MODEL --target {target}` reads them from the model. Build your own libnvinfer_plugin with the board's GPU_ARCHS.
  - id: flatten-concat
    match: '#assertion\S{0,200}[fF]lattenConcat\.cpp'
    examples: ['#assertionflattenConcat.cpp,49']
    cause: A check in the FlattenConcat plugin failed. Its axis or inputs do not fit, or a separate libflattenconcat.so clashes with TensorRT's own.
    fix: Load only one, built for this TensorRT, and build the engine again. `jetfarm adapt MODEL --target {target}` sets its fields from the model.
  - id: graph-edit
    kind: general
    match: 'remove\(x\): x not in (?:container|list)'
    examples: ['ValueError: remove(x): x not in container']
    cause: The script removes something that is not there. For an SSD, it was written for another export of the graph.
    fix: Correct its node names, or let `jetfarm adapt MODEL --target {target}` map the graph.
  - id: caffe-web-page
    match: 'NetParameter: \d+:\d+: Expected identifier, got: <'
    examples: ['Error parsing text-format ditcaffe.NetParameter: 7:1: Expected identifier, got: <']
    cause: The prototxt is a saved web page.
    fix: Download the raw file.
  - id: caffe-syntax
    match: 'Error parsing text-format ditcaffe\.NetParameter: (?P<place>\d+:\d+): (?P<why>(?!Message type "ditcaffe\.(?!NetP)).{1,100})'
    examples: ['Error parsing text-format ditcaffe.NetParameter: 469:1: Expected identifier, got: }']
    cause: 'The prototxt has a syntax error at {place}: {why}'
    fix: Correct that line, or download the file again.
  - id: caffe-weights-missing
    match: Weights for layer \S+ doesn't exist|Attempting to access NULL weights
    examples: ['CaffeParser: ERROR: Attempting to access NULL weights']
    cause: The caffemodel has no weights for a layer of the prototxt. It is empty, a failed download, or of another network.
    fix: Check its size, download it again, and use the pair that belong together.
  - id: caffe-plugin-outputs
    match: Plugin layer output count is not equal to caffe output count
    examples: ['Plugin layer output count is not equal to caffe output count']
    cause: A layer of the prototxt has another number of tops than its plugin has outputs.
    fix: Make them agree. DetectionOutput needs a second top, keep_count.
  - id: caffe-layer
    match: 'could not parse layer type (?P<name>\w+)|Message type "ditcaffe\.(?!NetP)\w+" has no field named|Caffe Parser: .{1,60} not supported|error parsing layer type \w+'
    examples: ["could not parse layer type Upsample"]
    cause: The Caffe parser lacks a layer of this model, or one of its settings.
    fix: "`jetfarm check MODEL --target {target}` names every such layer."
