"""Opening a trained model."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from transformers import AutoModel, PreTrainedConfig

from kanjo.modeling.auto import MODELS, EmotionIntensityPipeline, EmotionIntensityProcessor, register
from kanjo.modeling.errors import InputError
from kanjo.modeling.pretrained import PIPELINE_TASK

register()


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def pipeline(
    model: str | Path, *, device: Any = None, dtype: Any = "auto", batch_size: int | None = None, **hub_options: Any
) -> EmotionIntensityPipeline:
    """The pipeline for a folder, a Hub id or an export. It runs kanjo's own code, never the checkpoint's.

    `device` defaults to the GPU where there is one. `hub_options` are `revision`, `token` and the like.
    """
    name = str(model)
    hub_options.pop("trust_remote_code", None)
    try:
        saved, _ = PreTrainedConfig.get_config_dict(name, **hub_options)
        if saved.get("model_type") not in {each.config_class.model_type for each in MODELS.values()}:
            raise InputError(
                f"{name} is not a trained kanjo model (`kanjo train --backbone` makes one from a backbone)"
            )
        loaded = AutoModel.from_pretrained(name, dtype=dtype, **hub_options)
        processor = EmotionIntensityProcessor.from_pretrained(name, **hub_options)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{name} is no model folder or Hub model that can be read: {first_line(error)}") from error
    device = "cpu" if device is None and loaded.config.export else device
    return EmotionIntensityPipeline(
        loaded, processor=processor, task=PIPELINE_TASK, device=device, batch_size=batch_size
    )
