"""The ZIP archive of XML parts that holds an Office, OpenDocument or EPUB file."""

import io
import posixpath
import re
import zipfile
from urllib.parse import unquote

from lxml import etree

from ctxsieve.documents.conversion import TooLarge

Element = etree._Element

_MEDIA = re.compile(r"(?i)/media/|/embeddings/|\.(?:png|jpe?g|gif|tiff?|[ew]mf|mp[34]|\w*[to]tf)$")


class Package(zipfile.ZipFile):
    def __init__(self, data: bytes, limit: int) -> None:
        """Refuse a file whose parts, other than media, unpack to more than `limit` bytes."""
        super().__init__(io.BytesIO(data))
        for part in self.filelist:  # Some programs on Windows write backslashes.
            part.filename = part.filename.replace("\\", "/")
            self.NameToInfo[part.filename] = part
        # zipfile reads no more of a part than the size that is declared here.
        self.sizes = {x.filename: x.file_size for x in self.filelist if not is_media(x.filename)}
        TooLarge.check(sum(self.sizes.values()), limit)

    def xml(self, name: str) -> Element:
        """Returns the root of a part. A part that is absent reads as an empty one."""
        content = self.read(name) if name in self.sizes else b"<absent/>"
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False))

    def related(self, name: str, kind: str) -> dict[str, str]:
        """Returns the parts or addresses of one kind that a part refers to, by relationship id."""
        folder, file = posixpath.split(name)
        relations = self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
        found = {}
        for each in relations.iterfind("{*}Relationship"):
            if each.get("Type", "").endswith(kind):
                target = each.get("Target", "")
                part = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
                found[each.get("Id", "")] = target if each.get("TargetMode") == "External" else part
        return found

    def part(self, name: str, kind: str) -> str:
        """Returns the first of `related`. The name "" stands for the package itself."""
        return next(iter(self.related(name, kind).values()), "")


def is_media(name: str) -> bool:
    return bool(_MEDIA.search(name))


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """Look up a prefixed attribute in any namespace, since "Strict Open XML" has its own."""
    attributes = () if element is None else element.items()
    return next((value for key, value in attributes if key.endswith(f"}}{name}")), default)
