# PyTorch, YOLO and torch2trt
format: 1
messages:
  - id: torchvision-mismatch
    match: 'torchvision::\w+(?: does not exist|'' with arguments from the ''CUDA'' backend)|No such operator torchvision::|Couldn''t load custom C\+\+ ops|PyTorch and torchvision were compiled with different CUDA'
    examples:
      - "RuntimeError: operator torchvision::nms does not exist"
      - "NotImplementedError: Could not run 'torchvision::nms' with arguments from the 'CUDA' backend."
    cause: torchvision was not built for this torch, or was built without CUDA.
    fix: Install the torchvision that belongs to NVIDIA's torch wheel for this JetPack, or build it from source.
  - id: yolo-dla-device
    match: Invalid CUDA 'device=dla
    examples: ['ValueError: Invalid CUDA ''device=dla:1'' requested.']
    cause: Ultralytics took the name of a DLA core for a CUDA device.
    fix: Upgrade it, and give dla:N only to the export of an engine.
  - id: torch-without-cuda
    match: Torch not compiled with CUDA enabled|Invalid CUDA '(?:--)?device|CUDA unavailable, invalid device|deserialize object on a CUDA device but torch\.cuda\.is_available\(\) is False
    examples:
      - "AssertionError: Torch not compiled with CUDA enabled"
      - "ValueError: Invalid CUDA 'device=0' requested."
    cause: torch sees no GPU. On a Jetson, pip's own torch has no CUDA.
    fix: Install NVIDIA's torch wheel for this JetPack.
  - id: extension-without-cuda
    match: '[Nn]ot compiled with GPU support'
    examples: ['RuntimeError: Not compiled with GPU support']
    cause: An extension of torch was built without CUDA.
    fix: Build it again where nvcc is found, with FORCE_CUDA=1.
  - id: torch-file-too-new
    match: Attempted to read a PyTorch file with version|version_ <= kMaxSupportedFileFormatVersion|is a zip archive \(did you mean|unsupported pickle protocol|bad marshal data|invalid literal for int\(\) with base 8
    examples: ["Attempted to read a PyTorch file with version 3, but the maximum supported version for reading is 2."]
    cause: The model was saved by a newer torch or by another Python.
    fix: Export to ONNX on the machine that trained the model.
  - id: torch-export-opset
    match: Exporting the operator '?(?P<name>[\w:]+)'? to ONNX opset version \d+ is not supported\. Support for this operator was added in version (?P<opset>\d+)
    examples: ['Exporting the operator ''aten::grid_sampler'' to ONNX opset version 12 is not supported. Support for this operator was added in version 16']
    cause: '{name} needs ONNX opset {opset}, and the export asks for a lower one.'
    fix: Export at opset {opset}. `jetfarm adapt MODEL --target {target}` then fits the file to the board.
  - id: torch-export-operator
    match: 'Exporting the operator ''?(?P<name>[\w:]+)''? to ONNX opset|Unsupported ONNX opset version|ONNX export failed: Couldn''t export|Unsupported: ONNX export of|Failed to export an ONNX attribute|ONNX export failed on'
    examples: ["RuntimeError: Exporting the operator silu to ONNX opset version 11 is not supported."]
    cause: This torch cannot export an operation of the model, or not at that opset.
    fix: Export at a higher opset, or with a newer torch on the PC. `jetfarm adapt MODEL --target {target}` then fits the file to the board.
  - id: torch2trt-no-converter
    match: object has no attribute '_trt'|_trt = \w+\._trt$|trt_tensor = torch_output\._trt
    examples:
      - 'AttributeError: ''Tensor'' object has no attribute ''_trt'''
      - 'trt_tensor = torch_output._trt'
    cause: "torch2trt lost track of a tensor: an operation has no converter, or an output is no plain tensor."
    fix: Export to ONNX in place of torch2trt, and run `jetfarm check MODEL --target {target}`.
  - id: torch2trt-version
    match: type object 'Tensor' has no attribute '(?P<name>\w+)'
    examples: ["AttributeError: type object 'Tensor' has no attribute '__ifloordiv__'"]
    cause: The package was written for another torch. This one has no Tensor.{name}.
    fix: Install the release of the package, such as torch2trt, that fits this torch.
  - id: checkpoint-code
    match: Can't get attribute '(?P<name>\w+)' on <module
    examples: ["AttributeError: Can't get attribute 'SPPF' on <module 'models.common' from 'models/common.py'>"]
    cause: The weights were trained with another version of the code. This one has no {name}.
    fix: Load them with the version that trained them.
  - id: not-a-checkpoint
    match: 'UnpicklingError: (?!Weights only)|PytorchStreamReader failed|unexpected EOF, expected \d+ more bytes|EOFError: Ran out of input|Invalid magic number; corrupt file|invalid load key, '''
    examples: ["_pickle.UnpicklingError: unpickling stack underflow"]
    cause: torch was given a file that is no checkpoint, such as an engine or a web page, or one that is cut short.
    fix: Give this script the .pt file, and load an engine with TensorRT. Download a damaged file again.
  - id: checkpoint-mismatch
    match: 'Error\(s\) in loading state_dict|^Used keys:0$|load NONE from pretrained checkpoint|size mismatch for \S+: copying a param'
    examples: ["RuntimeError: Error(s) in loading state_dict for TRTModule:"]
    cause: The weights' names or shapes are not those of the network that loads them. It has other classes or layers, or they were saved with extras, such as DataParallel's `module.` in front.
    fix: Make the model with the same class, variant and number of classes as when it was saved. Strip such a prefix; for stray keys, load with strict=False.
  - id: weights-not-a-model
    match: '''(?:collections\.OrderedDict|dict)'' object (?:has no attribute ''(?:eval|cuda|to|float|half|model|state_dict|parameters|modules)''|is not callable)'
    examples: ['AttributeError: ''collections.OrderedDict'' object has no attribute ''eval''']
    cause: The script uses a dictionary as a model. The checkpoint has only weights, or keeps the model under a key.
    fix: Make the model and call load_state_dict(), or take the checkpoint's 'model' entry.
  - id: old-upsample
    match: '''Upsample'' object has no attribute ''recompute_scale_factor'''
    examples: ['AttributeError: ''Upsample'' object has no attribute ''recompute_scale_factor''']
    cause: The checkpoint was saved by a torch before 1.11, whose Upsample lacks an attribute that this one reads.
    fix: Upgrade YOLO's code, or set recompute_scale_factor to None on each Upsample.
  - id: export-devices-mixed
    match: export failure.{0,40}(?:Expected all tensors to be on the same device|not implemented for 'Half')
    examples: ['ONNX: export failure: "unfolded2d_copy" not implemented for ''Half''']
    cause: Part of the export ran on the CPU, as with dynamic shapes, and met tensors on the GPU or in FP16.
    fix: Export the ONNX file on the CPU in FP32, and let TensorRT choose FP16; or leave out dynamic.
  - id: tensor-on-cpu
    match: TensorLocation::kHOST but only kDEVICE|Expected all tensors to be on the same device|Input type \(.{0,40}\) and weight type \(.{0,40}\) should be the same|export running on CPU but must be on GPU|not implemented for 'Half'|--half only compatible with GPU export|indices must be on the current device|to have the same type as tensor for argument|[Ee]xpected scalar type \w+ but found (?:Half|Float)|Expected input tensors to have type \w+, found type|Input and parameter tensors are not the same dtype
    examples: ["Tensor: output_0 trying to set to TensorLocation::kHOST but only kDEVICE is supported"]
    cause: The model and its input are not both on the GPU, in the same type.
    fix: Call .cuda() on both, and .half() on both or neither. For an export, give device 0.
  - id: engine-without-header
    match: 'UnicodeDecodeError: ''utf-8'' codec can''t decode'
    examples: ["UnicodeDecodeError: 'utf-8' codec can't decode byte 0xcd in position 4: invalid continuation byte"]
    cause: Ultralytics expects its own JSON header in front of an engine, and this one has none.
    fix: Export the engine with Ultralytics itself, or upgrade it.
    with: engine-loaded
  - id: weights-only
    match: 'Weights only load failed'
    examples: ['_pickle.UnpicklingError: Weights only load failed.']
    cause: From 2.6 on, torch.load refuses a checkpoint that contains code.
    fix: Upgrade the program or, for a file that you trust, pass weights_only=False.
  - id: torch-hub-cache
    match: Cannot find callable \w+ in hubconf|Cache may be out of date
    examples: ['RuntimeError: Cannot find callable custom in hubconf']
    cause: torch.hub's cached copy of the repository is out of date.
    fix: Pass force_reload=True.
    survivable: true
  - id: torch-tensorrt-absent
    match: Unknown type name '__torch__\.torch\.classes\.tensorrt
    examples: ["Unknown type name '__torch__.torch.classes.tensorrt.Engine':"]
    cause: The file contains a Torch-TensorRT engine, and that library is not loaded.
    fix: Import torch_tensorrt before loading it.
  - id: torch-tensorrt-operator
    kind: general
    match: 'Unsupported operator: (?P<name>\w+::[\w.]+)|Unable to convert node: .{0,200}?(?P<name_2>(?:aten|prim)::\w+)|^- (?P<name_3>(?:aten|prim)::\w+)\S*\(.* -> '
    examples: ['ERROR: [Torch-TensorRT] - Unsupported operator: aten::linalg_vector_norm(Tensor self) -> Tensor']
    cause: This Torch-TensorRT has no converter for {name}.
    fix: Let it fall back to torch (require_full_compilation=False), upgrade it, or export to ONNX and run `jetfarm check MODEL --target {target}`.
  - id: torch-not-distributed
    match: No module named 'torch\._C\._distributed|module 'torch\.distributed' has no attribute|cannot import name '\w+' from 'torch\.distributed'
    examples: ["AttributeError: module 'torch.distributed' has no attribute 'is_initialized'"]
    cause: This torch was built without torch.distributed, as many of NVIDIA's wheels for Jetson are.
    fix: Guard the call with torch.distributed.is_available(), or use a version of the package that does.
  - id: torch-feature-absent
    match: not compiled with (?P<name>MKL|LAPACK|MAGMA) support|(?P<name_2>LAPACK|MAGMA) library not found in compilation|(?P<name_3>NoQEngine)
    examples: ['RuntimeError: fft: ATen not compiled with MKL support']
    cause: This torch was built without a library that the operation needs ({name}).
    fix: Run that operation on the other device or in NumPy, or use another build of torch.
  - id: torch-other-cuda
    match: detected CUDA version \([\d.]+\) mismatches|NVIDIA driver on your system is too old|(?i:Failed to load PyTorch C extensions)
    examples: ['RuntimeError: The NVIDIA driver on your system is too old (found version 11040).']
    cause: This torch was built for another CUDA or Python than the one installed, or its source folder hides it.
    fix: Install NVIDIA's torch wheel for this JetPack, and start Python outside torch's checkout.
  - id: torch-out-of-memory
    match: NVML_SUCCESS == r INTERNAL ASSERT FAILED
    examples: ['RuntimeError: NVML_SUCCESS == r INTERNAL ASSERT FAILED at "CUDACachingAllocator.cpp":830']
    cause: Memory ran out. torch then asks NVML for details, which a Jetson lacks.
    fix: Lower the batch or the input size, and stop the desktop and other GPU programs.
  - id: checkpoint-imports
    match: No module named '(?P<name>models|utils|numpy\._core)[.']|cannot instantiate '(?P<name_2>\w+Path)' on your system
    examples: ["ModuleNotFoundError: No module named 'models'"]
    cause: Python cannot load {name}, which the script or its checkpoint needs. It belongs to the model's own repository, or to the machine that trained it.
    fix: Run it inside the repository and environment that trained the model, or export to ONNX there.
  - id: checkpoint-other-yolo
    match: 'appears to be an Ultralytics YOLOv5 model|No module named ''ultralytics\.(?:yolo|nn\.modules\.\w+)''|''Classify'' object has no attribute ''anchors''|AttributeError: anchor_grid$'
    examples: ["ModuleNotFoundError: No module named 'ultralytics.yolo'"]
    cause: The script and the weights, or the installed Ultralytics, belong to different versions or kinds of YOLO.
    fix: Use the script and the package of the version that trained the weights.
  - id: yolo-needs-checkpoint
    match: should be a \*\.pt PyTorch model|acceptable suffix is|'\.\w+' model loading not implemented|is not a supported model format
    examples: ["TypeError: model='best.onnx' should be a *.pt PyTorch model to run this method"]
    cause: YOLO cannot do this with a model file of this format.
    fix: Train and export from the .pt file. To predict with another format, upgrade Ultralytics.
  - id: yolo-argument
    match: is (?:a|not a) valid YOLO argument|argument '\w+' is not supported for format|Invalid export format|--half not compatible with --dynamic
    examples: ["SyntaxError: 'model' is a valid YOLO argument but is missing an '=' sign"]
    cause: An argument of the YOLO command is misspelt, or does not fit the others.
    fix: Write each as name=value; `yolo cfg` lists them.
  - id: yolo-dataset
    match: Dataset '.{1,200}' (?:error|images not found)|Dataset not found|Found 0 files in subfolders of|missing ImageSet file|unsupported format string passed to PosixPath|read_files_in_dir failed|No images or videos found in
    examples: ['RuntimeError: Found 0 files in subfolders of: ../data/val']
    cause: The images are not where the program looks, or not in the layout that it expects.
    fix: Check the data set's path and its folders and lists; give an absolute path.
    survivable: true
  - id: yolo-stride
    match: torch\.Tensor inputs should be BCHW
    examples: ['ValueError: torch.Tensor inputs should be BCHW i.e. shape(1, 3, 640, 640) divisible by stride 32.']
    cause: A tensor is given to the model as it is, and its size is no multiple of the stride.
    fix: Resize it, or pass an image or a NumPy array.
  - id: loader-worker
    match: DataLoader worker \(pid.{0,40}(?:killed by signal|exited unexpectedly)|Unexpected (?:segmentation fault|bus error) encountered in worker
    examples: ['ERROR: Unexpected segmentation fault encountered in worker.']
    cause: A worker of torch's DataLoader died, usually for lack of memory or shared memory.
    fix: Use no workers, or run the container with --ipc=host.
  - id: image-without-boxes
    match: too many indices for array|(?:attempt to get argmax of|zero-size array)
    examples: ['IndexError: too many indices for array']
    cause: A training image has no boxes left, since its classes are not in labels.txt.
    fix: Add them to labels.txt, or leave such images out.
    with: class-unknown
  - id: label-range
    match: Assertion .t >= 0 && t < n_classes.? failed|Target \d+ is out of bounds|Label class \d+ exceeds
    examples: ['kernel: Assertion `t >= 0 && t < n_classes` failed.']
    cause: A training label is outside the model's classes.
    fix: Set the number of classes to that of the labels.
  - id: no-checkpoint
    match: 'couldn''t find valid \.pth checkpoint|found best checkpoint with loss 10000|Avg Loss: nan'
    examples: ["OSError: couldn't find valid .pth checkpoint under 'models/mine'"]
    cause: Training left no checkpoint with a finite loss. A bad box in the labels often makes it NaN.
    fix: Check the model's folder and the labels, and train again with a lower learning rate.
  - id: torch-export-values
    match: Only tuples, lists and Variables (?:are )?supported as JIT inputs|Cannot insert a Tensor that requires grad as a constant
    examples: ['RuntimeError: Only tuples, lists and Variables are supported as JIT inputs/outputs.']
    cause: 'The ONNX exporter cannot trace the model: it takes or returns other things than tensors, or uses a tensor that is no parameter of it.'
    fix: Wrap the model to take and return plain tensors, and export it under torch.no_grad().
  - id: torch-new-exporter
    match: 'Failed to convert the model to the target version|Failed to (?:export the model with torch\.export|decompose the FX graph|convert the exported program)|While executing %\w+ : \[num_users'
    examples: ['Failed to convert the model to the target version 12 using the ONNX C API.']
    cause: torch's new exporter, the default from 2.9 on, cannot export this model or reach this opset.
    fix: Pass dynamo=False to torch.onnx.export.
    survivable: true
  - id: torch2trt-type
    match: '(?P<name>torch\.\w+) is not supported by tensorrt|(?:Unsupported numpy|implicitly convert NumPy) data type: (?P<name_2>\w+)|Unable to process subgraph input type of (?P<name_3>\S+),'
    examples: ['TypeError: torch.int64 is not supported by tensorrt']
    cause: The converter met a tensor of type {name}, which this TensorRT lacks.
    fix: Use INT32 or FP32, or export to ONNX and run `jetfarm adapt MODEL --target {target}`.
  - id: weights-type
    match: Unsupported numpy data type\. Cannot implicitly convert|Could not implicitly convert NumPy data type
    examples: ['[TensorRT] ERROR: Unsupported numpy data type. Cannot implicitly convert to tensorrt.Weights.']
    cause: TensorRT was given weights of a type that it lacks, such as INT64 or FP64.
    fix: Cast them to INT32 or FP32. For torch2trt, call model.eval() first.
  - id: torch-tensorrt-int64
    match: Cannot specify Int64 input for a model fully compiled
    examples: ['Cannot specify Int64 input for a model fully compiled in TRT']
    cause: Torch-TensorRT takes no INT64 input for a model that is one engine.
    fix: Give INT32 inputs, or allow partial compilation with truncate_long_and_double.
  - id: torch2trt-shape
    match: __len__\(\) should return >= 0|# cannot move batch dim
    examples: ['ValueError: __len__() should return >= 0']
    cause: torch2trt made a layer that TensorRT refuses, often one that moves or changes the batch axis.
    fix: Export to ONNX in place of torch2trt, and run `jetfarm check MODEL --target {target}`.
    survivable: true
  - id: torch2trt-axes
    match: all concat input tensors must have the same (?:number of )?dimensions|uninferred dimensions are not an exact divisor|elementwise inputs must have same dimensions|[Rr]eshape (?:changes|would change) volume
    examples: ['[Concatenation]: all concat input tensors must have the same number of dimensions']
    cause: The shapes at a layer do not fit. In torch2trt, an operation without a converter usually became a constant that keeps the batch axis, or a reshape counts that axis.
    fix: Upgrade torch2trt, replace the method that it warns of, or export to ONNX and run `jetfarm check MODEL --target {target}`.
    with: in-torch2trt
  - id: torchscript-refuses
    kind: general
    match: ~+ <--- HERE
    examples: ['~~~~~~~~~ <--- HERE']
    cause: TorchScript cannot compile or run the line that it marks. Its reason is above the mark.
    fix: Change that line, or use torch.jit.trace.
  - id: torch-tensorrt-output
    match: No corresponding output TRT Tensor found
    examples: ['No corresponding output TRT Tensor found for TorchScript output: 951']
    cause: An output of the model is no tensor that Torch-TensorRT converted, such as a list or a constant.
    fix: Wrap the model to return plain tensors, upgrade it, or export to ONNX.
  - id: torch2trt-checkpoint
    match: 'KeyError: ''(?:\w+\.)?engine'''
    examples: ["KeyError: 'engine'"]
    cause: TRTModule was given an ordinary checkpoint, which contains no engine.
    fix: Convert the model with torch2trt, and load the state_dict of the result.
  - id: torch2trt-argument
    match: '\(arg0: tensorrt\.tensorrt\.I\w+Layer, |TypeError: add_\w+\(\): incompatible function arguments'
    examples: ['TypeError: add_constant(): incompatible function arguments. The following argument types are supported:']
    cause: A TensorRT layer was given a value of a type that it does not take, such as INT64 weights. In torch2trt, the converter does not support this form of the operation, or this TensorRT.
    fix: Cast the value to INT32 or FP32, upgrade torch2trt, and call model.eval() first. Or export to ONNX, and run `jetfarm check MODEL --target {target}`.
  - id: torch2trt-wrong-values
    match: cannot convert float (?:infinity|NaN) to integer
    examples: ['OverflowError: cannot convert float infinity to integer']
    cause: The engine gives infinity or NaN, and torch2trt had warned of a method that it cannot convert.
    fix: Export to ONNX in place of torch2trt, and run `jetfarm check MODEL --target {target}`.
    with: torch2trt-unsupported
  - id: tensor-needs-grad
    kind: general
    match: Can't call numpy\(\) on (?:Tensor|Variable) that requires grad
    examples: ["RuntimeError: Can't call numpy() on Tensor that requires grad."]
    cause: A tensor that tracks gradients was given to NumPy.
    fix: Call .detach() on it, or run under torch.no_grad().
