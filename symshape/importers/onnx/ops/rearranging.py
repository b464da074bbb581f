"""Ops that move elements within and between axes."""

from symshape.importers.onnx.node import plain

plain("ReverseSequence", "reverse_sequence", "batch_axis", "time_axis")
plain("DepthToSpace", "depth_to_space", block="blocksize", order="mode")
plain("SpaceToDepth", "space_to_depth", block="blocksize", order="mode")
plain("CenterCropPad", "center_crop_pad", "axes")
plain("Col2Im", "col2im", stride="strides", padding="pads", dilation="dilations")
