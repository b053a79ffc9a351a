"""The personality paper's bag-of-words text stream, as a backbone and a tokenizer like any other."""

import unicodedata
import zlib
from functools import cache
from typing import Any

from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizer
from transformers.modeling_outputs import BaseModelOutput

from .errors import InputError

BAG_OF_WORDS = "bow"
BUCKETS = 2**16


class BagOfWordsConfig(PreTrainedConfig):
    model_type = "kanjo-bow"

    vocab_size: int = BUCKETS
    hidden_size: int = 64


class BagOfWordsModel(PreTrainedModel):
    """A vector a word. Their mean is a linear map of the post's word frequencies."""

    config_class = BagOfWordsConfig
    _supports_sdpa = True

    def __init__(self, config: BagOfWordsConfig) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size)
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(self, input_ids: Any = None, attention_mask: Any = None, inputs_embeds: Any = None) -> BaseModelOutput:
        return BaseModelOutput(self.embed_tokens(input_ids) if inputs_embeds is None else inputs_embeds)


@cache
def _tagger() -> Any:
    """Kept outside the tokenizer because it cannot be pickled."""
    try:
        import fugashi
        import unidic_lite
    except ImportError:
        raise InputError("a bag-of-words model needs `pip install fugashi unidic-lite`") from None
    # Named outright: fugashi would prefer the full UniDic where it is installed, and split differently.
    return fugashi.GenericTagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}" -Owakati')


class HashedWordTokenizer(PreTrainedTokenizer):
    """MeCab's words, hashed into buckets so that a checkpoint holds no word of the training data."""

    @property
    def vocab_size(self) -> int:
        return BUCKETS

    def get_vocab(self) -> dict[str, int]:
        return {}

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str, ...]:
        return ()

    def _tokenize(self, text: str, **kwargs: Any) -> list[str]:
        # Asked for nodes instead, fugashi would keep every word that it has ever seen.
        words = _tagger().parse(unicodedata.normalize("NFKC", text).lower())
        return [word for word in words.split(" ") if word]

    def _convert_token_to_id(self, token: str) -> int:
        return zlib.crc32(token.encode()) % BUCKETS

    def _convert_id_to_token(self, index: int) -> str:
        return f"#{index}"
