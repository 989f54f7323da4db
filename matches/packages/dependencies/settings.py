"""What the operator decides: which packages bots may use, within what caps, and from where."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import msgspec
from packaging.utils import InvalidName, canonicalize_name

from matches.packages.errors import PackageError

# PyTorch, TensorFlow and JAX are left out. They need more disk or memory than a bot has by default.
COMMON_PACKAGES = (
    *("numpy", "scipy", "pandas", "sympy", "networkx", "numba", "numexpr"),
    *("scikit-learn", "lightgbm", "xgboost", "xgboost-cpu", "onnx", "onnxruntime"),
    *("cloudpickle", "dill", "h5py", "joblib", "msgpack", "protobuf", "safetensors"),
    *("msgspec", "orjson", "pyyaml", "tomli", "ujson", "attrs", "pydantic", "typing-extensions"),
    *("bitarray", "cachetools", "more-itertools", "sortedcontainers", "gymnasium", "pettingzoo"),
    *("click", "colorama", "loguru", "python-dotenv", "rich", "tqdm"),
)
VARIABLES = (
    "SPAR_PYTHON_PACKAGES",
    "SPAR_PYTHON_INDEX",
    "SPAR_PYTHON_PACKAGES_MB",
    "SPAR_PYTHON_PACKAGES_SECONDS",
)


class PackageSettings(msgspec.Struct, frozen=True):
    """The site sends these to its workers. The index's URL may have a password, so it stays."""

    # The packages that a bot may ask for, or None for any. What they depend on is always allowed.
    allowed: tuple[str, ...] | None = COMMON_PACKAGES
    max_mb: int = 1024
    seconds: int = 300
    # Keeps the packages of different indexes apart in a cache.
    index_id: str = ""

    def allows(self, name: str) -> bool:
        return self.allowed is None or name in self.allowed


def read_settings(variables: Mapping[str, str]) -> PackageSettings:
    """Read the settings from environment variables. Raises `PackageError` if one is not valid."""
    default = PackageSettings()
    return PackageSettings(
        _parse_allowed(variables.get("SPAR_PYTHON_PACKAGES", "")),
        _read_number(variables, "SPAR_PYTHON_PACKAGES_MB", default.max_mb),
        _read_number(variables, "SPAR_PYTHON_PACKAGES_SECONDS", default.seconds),
        _identify(read_index(variables)),
    )


def read_index(variables: Mapping[str, str], folder: Path = Path()) -> str | Path:
    """Return the index's URL, or a directory of wheels. A relative path starts from `folder`."""
    text = variables.get("SPAR_PYTHON_INDEX", "").strip() or _get_pypi_url()
    if "://" not in text:
        return (folder / Path(text).expanduser()).absolute()
    try:
        url = urlsplit(text)
        if url.scheme == "file":
            return Path(url2pathname(url.path))
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return text.rstrip("/") + "/"
    except ValueError:
        pass
    raise PackageError(
        "SPAR_PYTHON_INDEX must be the URL of a package index, such as "
        "https://mirror.example.org/simple/, or the path of a directory of wheels."
    )


def _get_pypi_url() -> str:
    # This import is slow, and most bots have no requirements.
    from distlib.index import DEFAULT_INDEX

    return urljoin(DEFAULT_INDEX, "/simple/")


def _identify(index: str | Path) -> str:
    without_password = re.sub(r"://[^/]*@", "://", str(index))
    return hashlib.sha256(without_password.encode()).hexdigest()[:12]


def _parse_allowed(text: str) -> tuple[str, ...] | None:
    words = re.findall(r"[^\s,;]+", text.lower()) or ["common"]
    if words in (["any"], ["all"], ["*"]):
        return None
    if words in (["none"], ["off"], ["false"], ["no"], ["0"]):
        return ()
    names: list[str] = []
    for word in words:
        try:
            if word in ("any", "none"):
                raise InvalidName
            names += (
                COMMON_PACKAGES if word == "common" else [canonicalize_name(word, validate=True)]
            )
        except InvalidName:
            raise PackageError(
                f"SPAR_PYTHON_PACKAGES cannot have {word!r} in its list. Set it to any, to none, "
                "or to names without versions, such as: common, torch"
            ) from None
    return tuple(dict.fromkeys(names))


def _read_number(variables: Mapping[str, str], name: str, default: int) -> int:
    text = variables.get(name, "").strip() or str(default)
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise PackageError(
            f"{name} must be a whole number above 0, without a unit. It is {text!r}."
        )
    return int(text)
