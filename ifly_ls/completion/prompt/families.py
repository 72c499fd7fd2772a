"""The fill-in-the-middle families, each as its makers published it. The first that fits counts."""

import re
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple


class Family(NamedTuple):
    layout: str
    names: str  # a pattern for its models' names
    marks: tuple[str, ...]  # tokens that tell it from the families below, if any do
    stops: tuple[str, ...]  # OpenAI takes four at most
    other_file: str = ""  # without one, a comment names each other file


_PIPED = "<|fim_prefix|>{prefix}<|fim_suffix|>{suffix}<|fim_middle|>"
_PIPED_WITH_COMMENTS = _PIPED.replace("{prefix}", "{others}{prefix}")

FAMILIES = {
    # Qwen3-Coder's README, "Fill in the middle", in its chat template
    "qwen3-coder": Family(
        "<|im_start|>system\nYou are a code completion assistant.<|im_end|>\n"
        f"<|im_start|>user\n{_PIPED_WITH_COMMENTS}<|im_end|>\n<|im_start|>assistant\n",
        names=r"qwen.?3\S*.?coder(?!\S*base)",
        marks=(),
        stops=("<|im_end|>", "<|endoftext|>", "<|file_sep|>", "<|fim_suffix|>"),
    ),
    # CodeQwen1.5's README
    "codeqwen": Family(
        "<reponame>{repository}\n{others}<file_sep>{path}\n"
        "<fim_prefix>{prefix}<fim_suffix>{suffix}<fim_middle>",
        names=r"code.?qwen",
        marks=("<fim_prefix>", "<file_sep>", "<reponame>", "<|im_start|>"),
        stops=("<|endoftext|>", "<file_sep>", "<fim_prefix>", "<|im_end|>"),
        other_file="<file_sep>{path}\n{code}\n",
    ),
    # Qwen2.5-Coder Technical Report, figure 4
    "qwen": Family(
        "<|repo_name|>{repository}\n{others}<|file_sep|>{path}\n" + _PIPED,
        names=r"qwen.*coder",
        marks=("<|file_sep|>",),
        stops=("<|endoftext|>", "<|file_sep|>", "<|fim_pad|>", "<|im_end|>"),
        other_file="<|file_sep|>{path}\n{code}\n",
    ),
    # Google's "CodeGemma formatting and system instructions"
    "codegemma": Family(
        "{others}{path}\n" + _PIPED,
        names=r"code.?gemma",
        marks=("<|file_separator|>",),
        stops=("<|file_separator|>", "<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"),
        other_file="{path}\n{code}\n<|file_separator|>",
    ),
    # IBM's Granite 4.0 prompt engineering guide, "FIM"
    "granite4": Family(
        f"<|start_of_role|>user<|end_of_role|>{_PIPED_WITH_COMMENTS}<|end_of_text|>\n"
        "<|start_of_role|>assistant<|end_of_role|>",
        names=r"granite.?4",
        marks=("<|start_of_role|>", "<|fim_prefix|>"),
        stops=("<|end_of_text|>", "<|start_of_role|>", "<|fim_prefix|>"),
    ),
    # Mellum-4b-base's model card
    "mellum": Family(
        "{others}<filename>{path}\n<fim_suffix>{suffix}<fim_prefix>{prefix}<fim_middle>",
        names=r"mellum",
        marks=(),
        stops=("<|endoftext|>", "<filename>", "<fim_suffix>"),
        other_file="<filename>{path}\n{code}\n",
    ),
    # StarCoder 2 and The Stack v2, section 5.1
    "starcoder": Family(
        "<repo_name>{repository}{others}<file_sep>"
        "<fim_prefix>{path}\n{prefix}<fim_suffix>{suffix}<fim_middle>",
        names=r"star.?coder.?2",
        marks=("<fim_prefix>", "<file_sep>"),
        stops=("<|endoftext|>", "<file_sep>"),
        other_file="<file_sep>{path}\n{code}\n",
    ),
    # StarCoder's model card; Stable Code and Granite Code have its tokens
    "starcoder1": Family(
        "<fim_prefix>{others}{prefix}<fim_suffix>{suffix}<fim_middle>",
        names=r"star.?coder|stable.?code|granite\S*.?code",
        marks=("<fim_prefix>",),
        stops=("<|endoftext|>", "<|end_of_text|>", "<fim_prefix>", "<filename>"),
    ),
    # Seed-Coder-8B-Base's model card
    "seed-coder": Family(
        "<[fim-suffix]>{suffix}<[fim-prefix]>{others}{prefix}<[fim-middle]>",
        names=r"seed.?coder",
        marks=("<[fim-suffix]>",),
        stops=("<[end▁of▁sentence]>", "<[fim-suffix]>", "<[fim-prefix]>"),
    ),
    # CodeGeeX4's infilling guideline
    "codegeex4": Family(
        "<|user|>\n{others}###PATH:{path}\n###LANGUAGE:{language}\n###MODE:BLOCK\n"
        "<|code_suffix|>{suffix}<|code_prefix|>{prefix}<|code_middle|><|assistant|>\n",
        names=r"code.?geex.?4",
        marks=("<|code_middle|>",),
        stops=("<|endoftext|>", "<|user|>", "<|observation|>"),
        other_file="###REFERENCE:\n###PATH:{path}\n{code}\n",
    ),
    # DeepSeek-Coder's README, "Code Insertion"
    "deepseek": Family(
        "<｜fim▁begin｜>{others}{prefix}<｜fim▁hole｜>{suffix}<｜fim▁end｜>",
        names=r"deep.?seek.?(coder|chat|flash|v\d)",
        marks=("<｜fim▁begin｜>",),
        stops=("<｜end▁of▁sentence｜>", "<|EOT|>"),
    ),
    # Code Llama's infilling_prompt_tokens
    "codellama": Family(
        "<PRE> {others}{prefix} <SUF>{suffix} <MID>",
        names=r"code.?llama",
        marks=("▁<PRE>",),
        stops=("<EOT>",),
    ),
    # mistral-common's encode_fim
    "codestral": Family(
        "[SUFFIX]{suffix}[PREFIX]{others}{prefix}",
        names=r"codestral",
        marks=("[SUFFIX]",),
        stops=("[PREFIX]", "[SUFFIX]", "</s>"),
    ),
}
# These have the name of a family, and some its tokens, but were not trained to fill in the middle.
_PREFIX_ONLY = r"code.?llama[^/\n]*(34b|python)"


def family_named(*names: object) -> str | None:
    """The format that a model's names point to. Of a path, the last step that tells counts."""
    patterns = {"prefix": _PREFIX_ONLY} | {name: f.names for name, f in FAMILIES.items()}
    paths = [re.split(r"[/\\]", str(name))[::-1] for name in names if name]
    for known in map("\n".join, zip_longest(*paths, fillvalue="")):
        for name, pattern in patterns.items():
            if re.search(pattern, known, re.IGNORECASE):
                return name
    return None


def family_with(has_token: Callable[[str], bool]) -> str | None:
    """The format that a model's tokens point to."""
    found = (name for name, f in FAMILIES.items() if f.marks and all(map(has_token, f.marks)))
    return next(found, None)
