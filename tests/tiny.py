"""Tiny random backbones of each family, with the quirks of the real ones' tokenizers."""

import json
import unicodedata
from pathlib import Path

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from kanjo.datasets_scripts.sources import SAMPLE_FOLDER

FAMILIES = ("bert", "bert-japanese", "xlm-r", "modernbert", "llama")
SAMPLE = [json.loads(line) for line in (SAMPLE_FOLDER / "posts.jsonl").read_text(encoding="utf-8").splitlines()]
TEXTS = [record["text"] for record in SAMPLE] + ["abcdefghijklmnopqrstuvwxyz 0123456789 ?:<>/[]【】"]
SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
CHAT = "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}<|start|>assistant{{ '\\n' }}"


def _characters():
    return sorted(set(unicodedata.normalize("NFKC", "".join(TEXTS))) - set(" \n"))


def _wordpiece(folder):
    pieces = [prefix + character for character in _characters() for prefix in ("", "##")]
    (folder / "vocab.txt").write_text(
        "\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces, "最高", "電車"]), "utf-8"
    )
    return folder / "vocab.txt"


def _unigram(normalize, pair):
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    # These pieces straddle the edges of terms.
    pieces = [(piece, -5.0) for piece in ["▁", *_characters(), "靴は", "雨が", "い靴", "電車", "最高"]]
    tokenizer = Tokenizer(models.Unigram([(token, 0.0) for token in specials] + pieces, unk_id=3))
    tokenizer.add_special_tokens(specials)
    if normalize:
        tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", pair, [("<s>", 0), ("</s>", 2)])
    return hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>")


def _byte_level():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=900, special_tokens=["<|start|>", "<|end|>"], initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(TEXTS, trainer)
    return hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<|end|>", chat_template=CHAT)


def make_backbone(family, folder, **size):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    size = {**SIZE, **size}
    torch.manual_seed(0)
    if family == "bert":
        tokenizer = hf.BertTokenizer(str(_wordpiece(folder)))
    elif family == "bert-japanese":
        tokenizer = hf.BertJapaneseTokenizer(
            str(_wordpiece(folder)), word_tokenizer_type="mecab", mecab_kwargs={"mecab_dic": "unidic_lite"}
        )
    elif family == "llama":
        tokenizer = _byte_level()
    else:
        tokenizer = _unigram(family == "xlm-r", "<s> $A </s> </s> $B:1 </s>:1")
    size["vocab_size"] = len(tokenizer)
    if family == "xlm-r":
        model = hf.XLMRobertaModel(hf.XLMRobertaConfig(**size, max_position_embeddings=66, type_vocab_size=1))
    elif family == "modernbert":
        ids = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2, "cls_token_id": 3, "sep_token_id": 2}
        model = hf.ModernBertModel(hf.ModernBertConfig(**size, **ids, max_position_embeddings=64, local_attention=16))
    elif family == "llama":
        model = hf.LlamaForCausalLM(hf.LlamaConfig(**size, max_position_embeddings=400)).to(torch.bfloat16)
    else:
        model = hf.BertModel(hf.BertConfig(**size, max_position_embeddings=64))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
