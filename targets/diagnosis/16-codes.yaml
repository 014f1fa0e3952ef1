# Error codes and checks of CUDA, TensorRT and onnxruntime
format: 1
messages:
  - id: math-library-argument
    kind: general
    match: CU(?:DNN|BLAS)_STATUS_(?:BAD_PARAM|INVALID_VALUE|NOT_SUPPORTED)
    examples: ['CUDNN failure CUDNN_STATUS_BAD_PARAM: Conv2d.cpp: 105']
    cause: cuDNN or cuBLAS refused a call, with {found}. A buffer is missing, shapes or types do not agree, or the library is of another version.
    fix: Check the layer's sizes and buffers, and that the libraries are this JetPack's.
  - id: math-library-failed
    kind: general
    match: 'CU(?:DNN|BLAS)_STATUS_(?!SUCCESS)\w+|Cu(?:dnn|blas) Error in \w+: \d+'
    examples: ['Error Code 1: Cudnn (CUDNN_STATUS_EXECUTION_FAILED)']
    cause: A call of cuDNN or cuBLAS failed, with {found}.
    fix: 'Check that memory is not short, and that the libraries are this JetPack''s. From TensorRT 8 on, "tactic_sources: none" builds without them.'
  - id: cuda-code
    kind: general
    match: '(?i:cuda (?:runtime )?(?:error|failure))(?: in \w+:| in file \S+ line \d+:|:| code[:=]?)? ?\(?(?P<name>[1-9]\d{0,2})\b|\(error (?P<name_2>[1-9]\d{0,2})\) \(hex|\bcuda\w*(?:Error|_err)(?:_no)?[:= ]+(?P<name_3>[1-9]\d{0,2})\b|Cuda failure: status=(?P<name_4>[1-9]\d{0,2})\b|\bcu[A-Z]\w+ failed with error\((?P<name_5>[1-9]\d{0,2})\)'
    examples:
      - 'CUDA error 222 at yololayer.cu:37'
      - 'cuda failure in file ''yolo_layer.cu'' line 51:35'
      - '[cuda]      resource already mapped (error 208) (hex 0xD0)'
    cause: A CUDA call failed with error {name}.
    fix: Look the number up in this CUDA's driver_types.h; the numbers changed in 10.1.
    cases:
      '1':
        cause: CUDA refused an argument, such as a bad pointer or a size that does not fit its buffer (error 1).
        fix: Size each buffer from the engine's own shape and type.
      '2':
        cause: CUDA ran out of memory (error 2).
        fix: Lower the workspace or the batch, and stop the desktop and other GPU programs.
      '3':
        cause: CUDA could not start in this process (error 3).
        fix: Check that the user is in the group "video", and use no CUDA before a fork.
      '4':
        cause: CUDA is shutting down as the program ends or, before CUDA 10.1, a kernel crashed (error 4).
        fix: Free TensorRT's objects before the program ends. For a crash, check the sizes of the buffers.
      '8':
        cause: A library contains no GPU code for this board (error 8, before CUDA 10.1).
        fix: 'Compile it with the CUDA of this JetPack and for this GPU: `jetfarm build --target {target}`.'
      '9':
        cause: A kernel was launched with a block or grid that this GPU does not allow (error 9).
        fix: Use at most 1,024 threads a block, and no empty grid.
      '11':
        cause: CUDA refused an argument, such as a bad pointer or a size that does not fit its buffer (error 11, before CUDA 10.1).
        fix: Size each buffer from the engine's own shape and type.
      '33':
        cause: A stream or event belongs to another CUDA context, or was destroyed (error 33, before CUDA 10.1).
        fix: Use one context, and push it in each thread.
      '35':
        cause: The driver is absent, or older than the program's CUDA (error 35).
        fix: Build for this JetPack. Run a container with --runtime nvidia.
      '38':
        cause: CUDA finds no GPU (error 38, before CUDA 10.1).
        fix: Add the user to the group "video", and check that CUDA is this JetPack's.
      '46':
        cause: The GPU is busy or not available (error 46).
        fix: Stop other GPU programs, or restart the board.
      '48':
        cause: A library contains no GPU code for this board (error 48, before CUDA 10.1).
        fix: 'Compile it with the CUDA of this JetPack and for this GPU: `jetfarm build --target {target}`.'
      '77':
        cause: A kernel touched memory outside its buffers (error 77, before CUDA 10.1).
        fix: Check the sizes of the buffers and the plugins; cuda-memcheck on the board names the kernel.
      '98':
        cause: A library contains no GPU code for this board (error 98).
        fix: 'Compile it with the CUDA of this JetPack and for this GPU: `jetfarm build --target {target}`.'
      '100':
        cause: CUDA finds no GPU (error 100).
        fix: Add the user to the group "video". Run a container with --runtime nvidia.
      '201':
        cause: This thread has no CUDA context (error 201).
        fix: Push the context in each thread that uses the GPU.
      '208':
        cause: A graphics or camera buffer was mapped twice (error 208).
        fix: Unmap it first. Build jetson-inference with -DENABLE_NVMM=OFF.
      '209':
        cause: A library contains no GPU code for this board (error 209).
        fix: 'Compile it with the CUDA of this JetPack and for this GPU: `jetfarm build --target {target}`.'
      '218':
        cause: The driver could not compile a library's PTX (error 218).
        fix: 'Compile it with the CUDA of this JetPack and for this GPU: `jetfarm build --target {target}`.'
      '219':
        cause: OpenGL does not run on the board's GPU, as over forwarded X11 (error 219).
        fix: Use an attached display, or run headless.
      '222':
        cause: The code was compiled by a newer CUDA than the driver takes (error 222).
        fix: 'Compile it with the CUDA of this JetPack and for this GPU: `jetfarm build --target {target}`.'
      '400':
        cause: A stream or event belongs to another CUDA context, or was destroyed (error 400).
        fix: Use one context, and push it in each thread.
      '700':
        cause: A kernel touched memory outside its buffers (error 700).
        fix: Check the sizes of the buffers and the plugins; cuda-memcheck on the board names the kernel.
      '701':
        cause: A kernel's block needs more registers than the GPU has (error 701).
        fix: Launch smaller blocks.
      '702':
        cause: The GPU's watchdog ended a kernel that ran too long (error 702).
        fix: Stop the desktop, choose a faster power mode, or give a kernel less work.
      '710':
        cause: An assertion failed inside a kernel, usually on an index (error 710).
        fix: Check indices and class numbers against the sizes of their tensors.
      '719':
        cause: A kernel crashed, usually on a bad pointer (error 719).
        fix: Check the sizes of the buffers and the plugins; cuda-memcheck on the board names the kernel.
      '801':
        cause: This GPU or driver does not support the call (error 801).
        fix: Check that the user is in the groups "video" and "render", and that a Jetson has this feature.
      '999':
        cause: CUDA cannot use the driver (error 999). The user has no right to the GPU, OpenGL is not on it, or the driver is in a bad state.
        fix: Add the user to the group "video", use an attached display or run headless, or see dmesg and reboot.
  - id: cuda-failed
    kind: general
    match: '(?:Cuda (?:Runtime|Driver) \(|(?i:cuda (?:error|failure)): |cu[A-Z]\w+ failed: )(?P<why>[A-Za-z][^()]{2,100})'
    examples: ['RuntimeError: CUDA error: device-side assert triggered']
    cause: 'A CUDA call failed: {why}'
    fix: Run with CUDA_LAUNCH_BLOCKING=1, so that the first call that fails reports it.
  - id: scale-missing
    kind: general
    match: Unexpected exception _Map_base::at
    examples: ['[E] [TRT] 1: Unexpected exception _Map_base::at']
    cause: TensorRT looked for a tensor that it has no record of. In an INT8 build, the calibrator got no images, or its cache is from another network.
    fix: Check the images, delete the cache and calibrate again; or build in FP16.
  - id: builder-assertion
    kind: general
    match: '\(\d+\) - Assertion Error in (?P<why>.{1,160})|Error Code 2: Internal Error \(Assertion (?!engine(?:Ptr)? != nullptr)(?P<why_2>.{1,160}?) failed|(?:Error Code \d+: Myelin|Myelin Error in) (?P<why_3>.{1,160})|(?:INTERNAL[ _]ERROR|Error\[2\]): Assertion (?!engine)(?:failed: )?(?P<why_4>.{1,160})|\[E\] (?:\[TRT\] )?2: Assertion (?P<why_5>(?!engine).{1,160}?) failed|(?P<why_6>No Myelin Error exists)|\d: Unexpected exception (?P<why_7>.{1,160})|what\(\): +Assertion (?P<why_8>.{1,160}?) failed\. ?$|/myelin\w*/src/.{0,600}?Assertion [`''](?P<why_9>.{1,160}?)'' failed'
    examples:
      - '../builder/cudnnBuilderGraphOptimizer.cpp (3124) - Assertion Error in mergeDAG: 0 (d2Inputs.size() == n2.inputs.size())'
      - 'Error[2]: [helpers.h::numericCast::38] Error Code 2: Internal Error (Assertion src <= val failed. )'
    cause: 'Some part of the network sets off a check inside this TensorRT: {why}'
    fix: Try fixed shapes, another precision or a later JetPack. `jetfarm adapt MODEL --target {target} --output NAME` cuts the model, to find the layer.
  - id: call-refused
    kind: general
    match: 'Parameter check failed at: \S*?::(?P<function>~?\w+)::\d+, condition: (?P<condition>.{1,160})|(?P<function_2>I[A-Z]\w+::~?\w+): Error Code 3: API Usage Error \((?:Parameter check failed, condition: )?(?P<condition_2>.{1,160})'
    examples:
      - 'Parameter check failed at: ../builder/Network.cpp::addSlice::671, condition: start.nbDims == size.nbDims'
      - 'IBuilder::buildSerializedNetwork: Error Code 3: API Usage Error (Parameter check failed, condition: !config.getFlag(BuilderFlag::kREFIT). )'
    cause: 'TensorRT refused a call of {function}. It needs: {condition}'
    fix: Correct that call; for a parsed model, the shapes or types that reach that layer.
  - id: layer-refused
    kind: general
    match: '(?:\[E\]|ERROR|Error).{0,160}?(?P<layer>\(Unnamed Layer\* \d+\) \[[\w ]+\]): (?P<why>.{1,200})|(?:\[TRT\]:?|\[E\]|\[TensorRT\] ERROR:|Error\[\d+\]:|Error Code \d+: \w+ \w+) +(?:\d+: )?\(?(?P<layer_2>/[\w/.]+|(?:onnx::)?[A-Za-z]+_?\d+\w*): (?P<why_2>(?!broadcasting)(?=.*(?:must|cannot|was expected|not |only|invalid|mismatch|at most|at least)).{1,200})'
    examples: ['[TensorRT] ERROR: (Unnamed Layer* 48) [Pooling]: window size must be positive']
    cause: 'TensorRT refuses the layer {layer}: {why}'
    fix: Check the shapes and types that reach it. For an ONNX file, `jetfarm check MODEL --target {target}` does so.
  - id: ort-tensorrt
    kind: general
    match: TensorRT EP (?:could not|failed to)|EP_FAIL|EPFail
    examples: ["[ONNXRuntimeError] : 11 : EP_FAIL : TensorRT EP could not build Engine for fused node: TensorrtExecutionProvider_TRTKernel_0_0"]
    cause: TensorRT could not build or run its part of the model inside onnxruntime. Its reason is in the provider's lines before this one.
    fix: "`jetfarm check MODEL --target {target}` says what this TensorRT refuses. CUDAExecutionProvider runs the model without it."
  - id: ort-node
    kind: general
    match: 'Non-zero status code returned while running (?P<layer>\w+ node\. Name:''[^'']*''|Node):? *Status Message: (?P<why>.{1,200})'
    examples: ['[E:onnxruntime:, sequential_executor.cc:339 Execute] Non-zero status code returned while running Concat node. Name:''Concat_4'' Status Message: Non concat axis dimensions must match']
    cause: 'onnxruntime could not run the {layer}: {why}'
    fix: Check the inputs' shapes. If it runs with CPUExecutionProvider, the fault is the GPU provider's.
  - id: onnx-invalid
    kind: general
    match: '(?:checker\.ValidationError:|\[(?:Shape|Type)InferenceError\]|This is an invalid model\.) (?P<why>.{1,200})|FAIL : (?:Load model .{0,300}? failed:)?(?P<why_2>Type Error: .{1,200})'
    examples:
      - 'onnx.onnx_cpp2py_export.checker.ValidationError: Node (086_upsample) has input size 1 not in range [min=2, max=2].'
      - '[ONNXRuntimeError] : 1 : FAIL : Type Error: Type parameter (T) of Optype (Add) bound to different types'
    cause: 'The model breaks the rules of its ONNX opset: {why}'
    fix: Export it again, with the version of onnx that the exporter names. If it was converted to FP16, use the FP32 file.
