"""Writing a graph of onnxruntime's operators, whose matrix products take eight-bit integers.

Both sides have one scale for a whole row. Smaller blocks would suffer less from outliers, but
their kernel is half as quick. No scale is shared between tokens, so a token's result does not
depend on those that are read with it.
"""

import io
import math
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray

from ifly_ls.transformer.config import WEIGHTS

Array = NDArray[Any]
MICROSOFT = "com.microsoft"
_ALIGNMENT = 4096
_LARGEST, _ZERO = 127, np.array(128, np.uint8)
_MIXED = 64  # channels over which an outlier is spread


class Graph:
    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def node(self, kind: str, *inputs: str, more_outputs: tuple[str, ...] = (), **rest: Any) -> str:
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(kind, inputs, [output, *more_outputs], **rest))
        return output

    def constant(self, array: Array) -> str:
        """A large one is written out at once, so that a model is never all in memory."""
        tensor = onnx.numpy_helper.from_array(array, f"constant_{len(self.constants)}")
        if array.nbytes >= _ALIGNMENT:
            self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
            onnx.external_data_helper.set_external_data(
                tensor, WEIGHTS, self._weights.tell(), array.nbytes
            )
            self._weights.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        self.constants.append(tensor)
        return str(tensor.name)

    def model(
        self, inputs: list[onnx.ValueInfoProto], outputs: list[onnx.ValueInfoProto]
    ) -> onnx.ModelProto:
        whole = onnx.helper.make_graph(self.nodes, "model", inputs, outputs, self.constants)
        versions = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(MICROSOFT, 1)]
        return onnx.helper.make_model(whole, opset_imports=versions, ir_version=9)

    def bounded_products(self, rows: str, *matrices: Array, reach: float) -> list[str]:
        """`rows @ matrix.T` for each, where the rows' values lie within `reach` of zero."""
        step, zero = self.constant(np.array(reach / _LARGEST, np.float32)), self.constant(_ZERO)
        rounded = self.node("QuantizeLinear", rows, step, zero)
        products = []
        for matrix in matrices:
            scales = np.abs(matrix).max(1) / _LARGEST + 1e-12
            weights = self.constant(np.rint(matrix.T / scales).astype(np.int8))
            inputs = rounded, weights, step, self.constant(scales), zero
            products.append(self.node("MatMulIntegerToFloat", *inputs, domain=MICROSOFT))
        return products

    def product(self, rows: str, matrix: Array) -> str:
        """`rows @ matrix.T`, for rows of any size and with outliers."""
        width = matrix.shape[1]
        mixing = _hadamard(math.gcd(width, _MIXED))
        blocks = self.node("Reshape", rows, self.constant(np.array([-1, len(mixing)], np.int64)))
        blocks = self.node("MatMul", blocks, self.constant(mixing))
        rows = self.node("Reshape", blocks, self.constant(np.array([1, -1, width], np.int64)))
        matrix = (matrix.reshape(-1, len(mixing)) @ mixing).reshape(matrix.shape)
        largest = self.node("ReduceMax", self.node("Abs", rows), axes=[-1])
        [product] = self.bounded_products(self.node("Div", rows, largest), matrix, reach=1)
        return self.node("Mul", product, largest)


def probe() -> onnx.ModelProto:
    """A product of the largest integers. Its results are all 1, unless the processor overflows."""
    graph, ones = Graph(io.BytesIO()), np.ones((16, 32), np.float32)
    [product] = graph.bounded_products(graph.constant(ones), ones / 32, reach=1)
    result = onnx.helper.make_tensor_value_info(product, onnx.TensorProto.FLOAT, None)
    return graph.model([], [result])


def _hadamard(size: int) -> Array:
    """A rotation that gives each channel an equal part in every other."""
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]]) / math.sqrt(2)
    return matrix
