"""The blocks of a message or a result, as texts and images."""

import re
from collections.abc import Sequence

from traceviz.agents.codex.wire import Block
from traceviz.model.updates import Image

_DATA_URL = re.compile(r"data:([\w/+.-]+);base64,")


def texts_and_images(content: Sequence[Block] | str | None) -> tuple[list[str], list[Image]]:
    if content is None or isinstance(content, str):
        return [content] if content else [], []
    texts, images = [], []
    for block in content:
        url = block.image_url.get("url") if isinstance(block.image_url, dict) else block.image_url
        if block.text is not None:
            texts.append(block.text)
        elif embedded := _DATA_URL.match(str(url)):
            images.append(Image(embedded[1], embedded.string[embedded.end() :]))
        else:
            texts.append(f"[{block.type}: {url}]" if url else f"[{block.type}]")
    return texts, images
