"""What Word and Excel files share: they are ZIP archives of XML."""

import io
import zipfile

from ctxsieve.documents.errors import TooLarge, Unreadable

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # holds both the formats before 2007 and encrypted files
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def checked_archive(data: bytes, limit: int) -> io.BytesIO:
    """`data` as a file, if its parts other than pictures unpack to at most `limit` bytes."""
    if data.startswith(_COMPOUND_FILE):
        if _ENCRYPTED in data:
            raise Unreadable("is encrypted: save a copy without the password")
        raise Unreadable("is in the format of Office 97-2003: save it as .docx or .xlsx")
    file = io.BytesIO(data)
    # zipfile reads no more of a part than the size that is declared here.
    parts = zipfile.ZipFile(file).infolist()
    TooLarge.check(sum(part.file_size for part in parts if "/media/" not in part.filename), limit)
    return file
