"""Writes the program that makes one call of an operator. An export would take 100 times as long."""

import math

import torch
from executorch.exir import schema
from executorch.exir._serialize._program import PTEFile, serialize_pte_binary
from executorch.exir.tensor import scalar_type_enum

aten = torch.ops.aten


def is_channels_last(x):
    return not x.is_contiguous() and x.is_contiguous(memory_format=torch.channels_last)


def outputs_of(operator, arguments):
    """Return each output's shape and type. If PyTorch refuses the call, any shape will do."""
    x = arguments[0]
    try:
        result = operator(*(a.float() if torch.is_tensor(a) else a for a in arguments))
        shape = (result[0] if isinstance(result, tuple) else result).shape
    except (RuntimeError, IndexError):
        shape = x.shape
    has_indices = operator is aten.max_pool2d_with_indices.default
    return [(shape, x.dtype), *[(shape, torch.int64)] * has_indices]


def program_of(operator, arguments, dynamic=False, outputs=None):
    """Its inputs are the tensors among `arguments`. If `dynamic`, their shapes are only bounds."""
    values, arenas = [], [0]

    def add(value):
        values.append(schema.EValue(value))
        return len(values) - 1

    def add_tensor(shape, dtype, channels_last):
        arenas.append(max(1, math.prod(shape)) * dtype.itemsize)
        return add(
            schema.Tensor(
                scalar_type=scalar_type_enum(dtype),
                storage_offset=0,
                sizes=list(shape),
                dim_order=[0, 2, 3, 1] if channels_last else list(range(len(shape))),
                requires_grad=False,
                layout=0,
                data_buffer_idx=0,
                allocation_info=schema.AllocationDetails(len(arenas) - 1, 0, 0),
                shape_dynamism=schema.TensorShapeDynamism(int(dynamic)),
            )
        )

    def add_argument(argument):
        match argument:
            case torch.Tensor():
                return add_tensor(argument.shape, argument.dtype, is_channels_last(argument))
            case [float(), *_]:
                return add(schema.DoubleList(list(argument)))
            case [*entries]:
                return add(schema.IntList([add_argument(entry) for entry in entries]))
            case None:
                return add(schema.Null())
        kinds = {bool: schema.Bool, int: schema.Int, float: schema.Double}
        return add(kinds[type(argument)](argument))

    places = [add_argument(argument) for argument in arguments]
    inputs = [place for place, a in zip(places, arguments, strict=True) if torch.is_tensor(a)]
    channels_last = is_channels_last(arguments[0]) and operator is not aten.grid_sampler_2d.default
    outs = [add_tensor(*each, channels_last) for each in outputs or outputs_of(operator, arguments)]
    returned = outs[0] if len(outs) == 1 else add(schema.TensorList(outs))
    call = schema.Instruction(schema.KernelCall(0, [*places, *outs, returned]))
    overload = "vec_out" if operator._schema.overload_name == "vec" else "out"
    method = schema.ExecutionPlan(
        name="forward",
        container_meta_type=schema.ContainerMetadata("", ""),
        values=values,
        inputs=inputs,
        outputs=outs,
        chains=[schema.Chain(inputs, outs, [call], None)],
        operators=[schema.Operator(operator._schema.name, overload)],
        delegates=[],
        non_const_buffer_sizes=arenas,
    )
    program = schema.Program(0, [method], [], [], [], schema.SubsegmentOffsets(0, [0]))
    return bytes(serialize_pte_binary(PTEFile(program)))
