# Any other exception, assertion or TensorRT error, unless it is one of the symptoms
format: 1
messages:
  - id: tensorrt-code
    kind: general
    match: 'Error Code (?P<name>\d+): (?P<why>.{1,240})'
    examples: ['[E] 4: [network.cpp::inferOutputTypes::2048] Error Code 4: Internal Error (Output tensor y of type Float produced from output of incompatible type UInt8)']
    cause: 'TensorRT failed: {why}'
    fix: Run trtexec with --verbose, and read the lines before this one.
    cases:
      '2':
        cause: 'A step inside TensorRT failed: {why}'
        fix: Try fixed shapes, another precision or a later JetPack. `jetfarm adapt MODEL --target {target} --output NAME` cuts the model, to find the layer.
      '3':
        cause: 'TensorRT refused an argument: {why}'
        fix: Correct that call; for a parsed model, the shapes or types that reach that layer.
      '4':
        cause: 'The network or the builder''s settings are not valid: {why}'
        fix: '`jetfarm check MODEL --target {target}` checks a model and its shapes.'
      '5':
        cause: 'TensorRT could not allocate memory: {why}'
        fix: Lower the workspace or the largest shapes, and stop other GPU programs.
      '6':
        cause: 'A library that TensorRT needs could not start: {why}'
        fix: Check that CUDA, cuDNN and cuBLAS are this JetPack's, and that memory is not short.
      '7':
        cause: 'The engine could not run with these inputs: {why}'
        fix: Check their shapes and buffers against the engine.
      '8':
        cause: 'A result is not valid: {why}'
        fix: Check the inputs, and try FP32.
      '9':
        cause: 'TensorRT cannot go on with this network or this order of calls: {why}'
        fix: '`jetfarm check MODEL --target {target}` checks a model. `jetfarm adapt MODEL --target {target} --output NAME` cuts the model, to find the layer.'
      '10':
        cause: 'This TensorRT or board does not support what the network needs: {why}'
        fix: Try more workspace, another precision or a later JetPack.
  - id: input-channels
    kind: general
    match: 'expected input\[[\d, ]+\] to have (?P<wanted>\d+) channels, but got (?P<given>\d+)'
    examples: ['Given groups=1, weight of size [64, 3, 7, 7], expected input[1, 224, 224, 3] to have 3 channels, but got 224 channels instead']
    cause: A convolution's weights take {wanted} channels, and it is given {given}. The input is not NCHW, or the script is for another variant of the model.
    fix: Correct the input's layout and channels, also in the exporter's example input.
  - id: tensor-sizes
    kind: general
    match: '(?:[Tt]he size of tensor a|Sizes of tensors must match|Given groups=\d+, weight of size|Calculated output size|Expected \d-dimensional input|mat1 and mat2 shapes|size mismatch, m1|operands could not be broadcast|all the input array dimensions|shape mismatch: ).{0,160}'
    examples: ['RuntimeError: The size of tensor a (40) must match the size of tensor b (56) at non-singleton dimension 3']
    cause: 'Two tensors do not fit each other: {found}'
    fix: Use the input size that the model was made for, and the version of the code that made the weights.
  - id: tensor-on-gpu
    kind: general
    match: 'can''t convert (?:cuda:\d device type|CUDA) tensor to numpy'
    examples: ['TypeError: can''t convert cuda:0 device type tensor to numpy.']
    cause: A tensor on the GPU was given to NumPy.
    fix: Call .cpu() on it first.
  - id: checkpoint-without-model
    kind: general
    match: '''NoneType'' object has no attribute ''(?:float|fuse)'''
    examples: ['AttributeError: ''NoneType'' object has no attribute ''float''']
    cause: The model is None. In an Ultralytics checkpoint that was not stripped, the weights are under 'ema'.
    fix: Use ckpt.get('ema') or ckpt['model'], or take best.pt of a finished run.
  - id: none-used
    kind: general
    match: '''NoneType'' object (?:has no attribute ''\w+''|is not \w+)|cannot unpack non-iterable NoneType'
    examples: ['TypeError: ''NoneType'' object is not subscriptable']
    cause: A step returned None, and the program went on with it ({found}).
    fix: The last line of the traceback names the value. Check the file, camera or call that should give it.
  - id: not-data-parallel
    kind: general
    match: object has no attribute 'module'
    examples: ['AttributeError: ''Model'' object has no attribute ''module''']
    cause: The code expects a model inside DataParallel, and this one is not, as on a CPU.
    fix: Drop .module.
  - id: plain-value-used
    kind: general
    match: '''(?P<kind>str|list|tuple|dict|int|float|bool|bytes|numpy\.ndarray|Tensor)'' object has no attribute ''(?P<name>\w+)'''
    examples: ['AttributeError: ''str'' object has no attribute ''stride''']
    cause: The code asks a plain {kind} for {name}, so it was given another kind of value than it expects, as with a model of another format or a package of another version.
    fix: The traceback's last line shows the value. Give the code the kind of model or input that it was written for.
  - id: object-attribute
    kind: general
    match: '''(?P<kind>[\w.]+)'' (?:object )?has no attribute ''(?P<name>\w+)'''
    examples: ['AttributeError: ''Hardswish'' object has no attribute ''inplace''']
    cause: '{kind} has no {name} here. The code or the weights are for another version of its package, or an earlier step that sets it failed.'
    fix: Install the versions that the program names in its requirements, and look for an earlier error.
  - id: key-missing
    kind: general
    match: 'KeyError: (?P<name>.{1,100})'
    examples: ['KeyError: ''anchors''']
    cause: The program looked for the key {name}, and its data has none.
    fix: Check that the checkpoint, config or model is the kind that this version of the program expects.
  - id: too-many-indices
    kind: general
    match: too many indices for (?:tensor|array).{0,80}
    examples: ['IndexError: too many indices for tensor of dimension 4']
    cause: 'A tensor has fewer axes than the code uses: {found}. An output has another shape than expected, or is empty.'
    fix: Compare its shape with the original model's. After torch2trt, run the model in a new process.
  - id: index-range
    kind: general
    match: 'IndexError\]?: (?P<why>.{1,160})'
    examples: ['IndexError: list index out of range']
    cause: 'The program read past the end of a list or tensor: {why}'
    fix: The traceback's last line shows which. Check the number of classes, labels, outputs and axes against the model's.
  - id: name-undefined
    kind: general
    match: name '(?P<name>\w+)' is not defined|local variable '(?P<name_2>\w+)' (?:referenced|where)
    examples: ['NameError: name ''trt'' is not defined']
    cause: The script uses {name} before it is set.
    fix: Look for an import or step before it that failed or was left out.
  - id: python-syntax
    kind: general
    match: 'SyntaxError: (?P<why>.{1,100})'
    examples: ['SyntaxError: invalid syntax']
    cause: 'This Python cannot read the file: {why}. Usually the code is for a newer Python.'
    fix: Run it with python3, and use the package's version for that Python (3.6 on JetPack 4).
  - id: argument-count
    kind: general
    match: '\b\w+\(\) (?:takes(?: from)?|missing) \d+ .{1,120}|(?:too many|not enough) values to unpack.{0,40}'
    examples: ['TypeError: forward() takes 2 positional arguments but 3 were given']
    cause: 'A call and its function disagree on the number of values: {found}'
    fix: Install the versions that the program names in its requirements. If the values are a model's outputs, export it as the program expects.
  - id: module-called
    kind: general
    match: '''module'' object is not callable'
    examples: ['TypeError: ''module'' object is not callable']
    cause: The script calls a module, where it means a function or class in it.
    fix: Correct the name or the import, which the traceback's last line shows.
  - id: value-type
    kind: general
    match: 'TypeError: (?P<why>.{1,160})'
    examples: ['TypeError: unhashable type: list']
    cause: 'A value has another type than a call expects: {why}'
    fix: The traceback's last line shows the value. Check that the model or input is the kind that the script expects, and that its packages have the versions that it names.
  - id: opencv-check
    kind: general
    match: '(?:error: \(-?\d+\)|\(-\d+: ?[A-Z][\w /]+\)) (?P<why>.{1,200})|OpenCV Error: (?P<why_2>.{1,200})'
    examples: ['OpenCV(4.1.1) color.cpp:182: error: (-215:Assertion failed) scn == 3 in function ''cvtColor''']
    cause: 'OpenCV refused a call: {why}'
    fix: Check the image's size, type and channels, and that this OpenCV was built with that feature.
  - id: plugin-assertion
    kind: general
    match: '#assertion ?\S*?(?P<place>\w+\.(?:cpp|cu), ?\d+)'
    examples: ['#assertion/TensorRT/plugin/gridAnchorPlugin/gridAnchorPlugin.cpp,206']
    cause: A check in a plugin failed, at {place}. Its settings or shapes do not fit the model, or its library has no code for this GPU.
    fix: 'Read that line in the plugin''s source. Use fixed shapes, and compile its library for this GPU (TensorRT OSS: GPU_ARCHS).'
  - id: assertion-text
    kind: general
    match: 'Assertion (?:failed: |[`'']).{0,300}?&& "(?P<why>[^"]{8,200})'
    examples: ['Assertion failed: !isDynamic(dims) && "InstanceNormalization does not support dynamic inputs!"']
    cause: 'A check failed, with this reason: {why}'
    fix: Change the model or the setting that it names.
  - id: assertion
    kind: general
    match: '(?<![\w.+-])(?P<place>[\w.+-]{1,100}\.[a-z]{1,3}:\d+):.{0,600}?(?:Assertion|assertion(?= failed)) (?:[`'']?(?P<condition>(?!`?(?:0|false)''|`?blobNameToTensor|`?\w*[eE]ngine\w* != nullptr).{1,200}?)'' failed|failed: (?P<condition_2>.{1,200}))'
    examples: ['deepstream-app: yolo.cpp:141: NvDsInferStatus Yolo::buildYoloNetwork(): Assertion `m_ConfigBlocks.at(i).at("type") == "net"'' failed.']
    cause: 'The program stopped at its own check at {place}. It needs: {condition}'
    fix: Read the source there. Often the model or its settings are not those that the code was written for.
  - id: own-assertion
    kind: general
    match: 'Assertion fail in file ''(?P<place>[^'']+)'' line \d+: (?P<why>.{1,160})'
    examples: ['Assertion fail in file ''trtNet.cpp'' line 186: bad dims for ''data''']
    cause: 'The program stopped at its own check in {place}: {why}'
    fix: The engine is missing, or is not the one that the code expects. `jetfarm inspect ENGINE` lists its tensors.
  - id: tensorflow-device
    match: 'Check failed: IsJobName\(job\)'
    examples: ['F tensorflow/core/util/device_name_utils.cc:92] Check failed: IsJobName(job)']
    cause: A node of the graph names a device that this TensorFlow cannot read.
    fix: Clear the nodes' devices; in tf_trt_models, set force_nms_cpu=False.
  - id: check-failed
    kind: general
    match: '(?:(?:\[F\]|BUG\]) (?:\[TRT\] )?Assertion failed|\d\] Check failed): (?P<condition>.{1,200})'
    examples: ['F tensorflow/core/framework/tensor.cc:664] Check failed: dtype() == expected_dtype']
    cause: 'A library or plugin stopped at its own check. It needs: {condition}'
    fix: Read the source at the place that the log names. Often the model or its settings are not those that the code was written for.
  - id: not-finite
    kind: general
    match: cannot convert float (?:infinity|NaN) to integer
    examples: ['OverflowError: cannot convert float infinity to integer']
    cause: The model gave infinity or NaN, as after an overflow in FP16 or a layer that was converted wrongly.
    fix: Try FP32. `jetfarm run` compares an engine with its model, and keeps such layers in FP32.
  - id: number-unreadable
    kind: general
    match: 'what ?\(\): +sto(?:i|l|ul|f|d)\b'
    examples: ['what():  stoi']
    cause: The program expected a number in an argument or a config file, and found other text.
    fix: Check the order of the arguments, and the file's values and line endings.
  - id: cpp-range
    kind: general
    match: 'what\(\): +(?:\w+::_M_range_check|(?:_Map_base|map)::at)'
    examples: ['what():  vector::_M_range_check: __n (which is 0) >= this->size() (which is 0)']
    cause: The program asked a C++ list or map for an entry that it does not have.
    fix: Check that the config and weights are the kind that the program reads, and the number and names of the model's outputs and classes. gdb's `catch throw` shows the place.
  - id: cpp-size
    kind: general
    match: std::bad_array_new_length|cannot create std::vector larger than max_size
    examples: ['what():  std::bad_array_new_length']
    cause: The program asked for an array of a negative or huge size. Usually that is the length of a file that did not open, or a dynamic shape.
    fix: Check the path of the engine or model, and set the inputs' shapes first.
  - id: archive-as-text
    kind: general
    match: 'invalid literal for int\(\) with base 10: b?''PK'
    examples: ['ValueError: invalid literal for int() with base 10: b''PK''']
    cause: A zip file, such as a torch checkpoint, was read as text.
    fix: Make the .wts file with gen_wts.py; renaming does not make one.
  - id: text-not-a-number
    kind: general
    match: 'ValueError: (?:could not convert string to float|invalid literal for int\(\) with base 10): (?P<name>.{1,100})'
    examples: ['ValueError: could not convert string to float: ''21#(classes+5)*3''']
    cause: The script expected a number, and read {name}. It comes from a config, a labels file, an argument or the model's name.
    fix: Correct it there; a Darknet .cfg takes no comment after a value.
  - id: name-not-listed
    kind: general
    match: 'ValueError: (?P<name>''[^'']{1,100}'') is not in list'
    examples: ['ValueError: ''outputs'' is not in list']
    cause: The script looks for {name}, and finds no such name. Often that is a tensor of a model that another tool exported.
    fix: '`jetfarm inspect MODEL` lists the names. Export with the script''s own repository, or correct them.'
  - id: limit-too-high
    kind: general
    match: current limit exceeds maximum limit|not allowed to raise maximum limit
    examples: ['ValueError: current limit exceeds maximum limit']
    cause: The program asks for a limit, usually of open files, above the system's.
    fix: Raise it (ulimit -Hn; in Docker, --ulimit), or lower the program's value.
  - id: no-tensors
    kind: general
    match: expects a non-empty TensorList|need at least one array to (?:stack|concatenate)
    examples: ['RuntimeError: stack expects a non-empty TensorList']
    cause: The program has no tensors to join, usually since it found no images.
    fix: Check the folder of images, also that for calibration.
  - id: string-empty
    kind: general
    match: 'basic_string::\w+: __pos \(which is \d+\) > this->size\(\) \(which is 0\)'
    examples: ['what():  basic_string::replace: __pos (which is 15) > this->size() (which is 0)']
    cause: The program read from an empty text, usually that of a file which did not open.
    fix: Check its paths and the working folder.
  - id: null-name
    kind: general
    match: basic_string::_[SM]_construct null not valid
    examples: ['[E] [TRT] FAILED_ALLOCATION: basic_string::_S_construct null not valid']
    cause: A text was made from a null pointer. In TensorRT, that is usually a plugin's namespace, type or version; otherwise an argument or variable that is not set.
    fix: Set them, and copy a plugin's in clone().
  - id: python-return-type
    kind: general
    match: Unable to cast Python instance (?:of type .{1,60} )?to C\+\+ type
    examples: ['RuntimeError: Unable to cast Python instance to C++ type']
    cause: A Python method that C++ called returned the wrong type. With TensorRT, that is usually the calibrator's.
    fix: get_batch returns a list of integer addresses, or None; read_calibration_cache returns bytes, or None.
  - id: yaml-unreadable
    kind: general
    match: 'yaml-cpp: error at line \d+|YAML::BadFile|yaml\.(?:scanner|parser|reader)\.\w+Error'
    examples: ['what():  yaml-cpp: error at line 1, column 8: unknown escape character']
    cause: The config is missing or is not valid YAML. At line 1, it is usually another file in its place.
    fix: Check the order of the arguments, or correct that line.
  - id: raised
    kind: general
    match: '(?:^|[ .*])(?P<name>(?:[A-Z]\w*(?:Error|Exception)|Exception)): ?(?!std::exc)(?P<why>\S.{3,240})|what\(\): +(?! |std::exc)(?P<why_2>.{1,240})'
    examples: ['RuntimeError: the frobnicator is not ready']
    cause: 'The program stopped with this reason: {why}'
    fix: Search the program's issues and NVIDIA's forum for that text.
