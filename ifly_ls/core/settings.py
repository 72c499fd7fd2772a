"""Every setting and its default. `layers.py` reads them from files and editors."""

from typing import Annotated, Literal

from msgspec import Meta

from ifly_ls.core.records import Record

MIN_BUDGET = 500
Budget = Annotated[int, Meta(ge=MIN_BUDGET, le=10_000_000)]
Positive = Annotated[int, Meta(ge=1)]
Format = Literal[
    "auto", "complete_code", "prefix", "codegeex4", "codegemma", "codellama", "codeqwen",
    "codestral", "deepseek", "granite4", "mellum", "qwen", "qwen3-coder", "seed-coder",
    "starcoder", "starcoder1",
]  # fmt: skip


class ContextSettings(Record, frozen=True):
    budget: Budget = 8000
    template: Literal["zh", "en"] = "zh"
    libraries: bool = True


class IndexSettings(Record, frozen=True):
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    max_file_bytes: Annotated[int, Meta(ge=1, le=64 << 20)] = 2 << 20
    encoding: str = "auto"


class EmbeddingSettings(Record, frozen=True):
    model: Annotated[str, Meta(min_length=1)] = "auto"


class SearchSettings(Record, frozen=True):
    deep: bool = False
    workspace_symbols: bool = True


class CompletionSettings(Record, frozen=True):
    provider: Literal["builtin", "repository", "llama.cpp", "ollama", "openai", "none"] = "builtin"
    url: str = ""
    model: str = ""
    api_key_env: str = ""
    format: Format = "auto"
    max_tokens: Positive = 128
    context_tokens: Annotated[int, Meta(ge=0)] = 0  # 0: ask the server
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    timeout_ms: Positive = 20_000
    debounce_ms: Annotated[int, Meta(ge=0)] = 75
    trigger: Literal["auto", "manual"] = "auto"
    next_edit: bool = True
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.8
    disabled_languages: tuple[str, ...] = ()


class ChatSettings(Record, frozen=True):
    url: str = ""
    model: str = ""
    api_key_env: str = ""


class WebSettings(Record, frozen=True):
    search_url: str = ""


class TeamSettings(Record, frozen=True):
    url: str = ""
    token_env: str = "IFLY_LS_TEAM_TOKEN"
    similar_code: bool = False


class Settings(Record, frozen=True):
    context: ContextSettings = ContextSettings()
    index: IndexSettings = IndexSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    search: SearchSettings = SearchSettings()
    completion: CompletionSettings = CompletionSettings()
    chat: ChatSettings = ChatSettings()
    web: WebSettings = WebSettings()
    team: TeamSettings = TeamSettings()
