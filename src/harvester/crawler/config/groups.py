"""What every group of settings does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import (
    BaseModel,
    ConfigDict,
    model_validator,
)

from harvester.crawler.config.yaml_file import (
    UnknownKeyError,
)


class Settings(BaseModel):
    """A group of settings that refuses unknown keys. A key left blank keeps its default."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, data: Any) -> Any:
        data = cls._spelt_out(data)
        if not isinstance(data, Mapping):
            return data
        for key in data:
            if key not in cls.model_fields:
                raise UnknownKeyError(str(key), cls.model_fields)
        return {key: value for key, value in data.items() if value is not None}

    @classmethod
    def _spelt_out(cls, data: Any) -> Any:
        """Expand the group's short form, if it has one."""
        return data
