"""Turn SmolLM3's published weights into a 4-bit GGUF file, which Ollama can run."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gguf import (
    MODEL_ARCH,
    GGMLQuantizationType,
    GGUFWriter,
    LlamaFileType,
    TokenType,
    get_tensor_name_map,
    quantize,
)
from numpy.typing import NDArray

Json = dict[str, Any]
Weights = NDArray[np.float32]


def describe_model(writer: GGUFWriter, config: Json) -> None:
    writer.add_name("SmolLM3-3B")
    writer.add_file_type(LlamaFileType.MOSTLY_Q4_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(head_size(config))
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def describe_tokenizer(writer: GGUFWriter, tokenizer: Json) -> None:
    by_id = {id_: (text, TokenType.NORMAL) for text, id_ in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        # Control tokens are dropped from replies, so <tool_call> must not become one.
        kind = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
        by_id[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(by_id[id_] for id_ in range(len(by_id))), strict=True)

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")  # llama.cpp's name for this way of splitting words
    writer.add_add_bos_token(False)
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])


def head_size(config: Json) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def read_tensors(shard: Path) -> Iterator[tuple[str, Weights]]:
    """Read safetensors directly, because numpy has no bfloat16 for the library to return."""
    with shard.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        body = file.tell()
    for name, entry in header.items():
        if name == "__metadata__":
            continue
        if entry["dtype"] != "BF16":
            raise SystemExit(f"error: {name} in {shard} is {entry['dtype']}, not BF16")
        start = body + entry["data_offsets"][0]
        halves = np.memmap(shard, "<u2", "r", start, tuple(entry["shape"]))
        # A bfloat16 is the upper half of a float32.
        yield name, np.left_shift(halves, 16, dtype=np.uint32).view(np.float32)


def pair_rotary_rows(weights: Weights, size: int) -> Weights:
    """Transformers rotates row i of a head with row i + size/2; llama.cpp, with its neighbour."""
    within_head = np.arange(size).reshape(2, -1).T.ravel()
    return weights.reshape(-1, size, weights.shape[1])[:, within_head].reshape(weights.shape)


def precision(name: str, weights: Weights) -> GGMLQuantizationType:
    if weights.ndim == 1:
        return GGMLQuantizationType.F32
    # The embeddings are also the output layer, which suffers most from rounding.
    return GGMLQuantizationType.Q8_0 if "embed_tokens" in name else GGMLQuantizationType.Q4_0


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = GGUFWriter(output, "smollm3")
    describe_model(writer, config)
    describe_tokenizer(writer, json.loads((folder / "tokenizer.json").read_bytes()))

    gguf_names = get_tensor_name_map(MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for shard in sorted(folder.glob("*.safetensors")):
        for name, weights in read_tensors(shard):
            layer = name.removesuffix(".weight")
            if layer.endswith(("q_proj", "k_proj")):
                weights = pair_rotary_rows(weights, head_size(config))
            kind = precision(name, weights)
            writer.add_tensor(
                f"{gguf_names[layer]}.weight", quantize(weights, kind), raw_dtype=kind
            )

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="config.json, tokenizer.json and *.safetensors")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    convert(arguments.folder, arguments.output)
