"""Where a model runs, and in what precision."""

import torch

from newsdedup.errors import NewsdedupError
from newsdedup.settings.models import ModelSettings


def placement(settings: ModelSettings) -> tuple[torch.device, torch.dtype]:
    """Raises NewsdedupError if the settings ask for a GPU that is not there."""
    name = settings.device
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= (found := torch.cuda.device_count()):
        cause = f"PyTorch finds {found} GPUs" if torch.version.cuda else "this PyTorch is built without CUDA"
        raise NewsdedupError(f"the device {name} was asked for, but {cause}")
    if settings.precision != "auto":
        return device, getattr(torch, settings.precision)
    return device, torch.float16 if device.type == "cuda" else torch.float32  # A T4 has no bfloat16.
