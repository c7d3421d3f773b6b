"""Where the bodies of files live: a local folder, or an S3 bucket. Every call blocks."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Protocol

from ..core.errors import NotFound, Unavailable
from ..core.phrases import Phrase
from ..core.spool import needing_room
from ..core.tls import ca_bundle

_CHUNK_BYTES = 1024 * 1024


class Blobs(Protocol):
    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        """Stores all of `data`, or none of it. A key with slashes lies in a folder."""

    def get(self, key: str) -> bytes: ...
    def chunks(self, key: str, start: int = 0, length: int | None = None) -> Iterator[bytes]: ...
    def delete(self, key: str) -> None: ...
    def delete_folder(self, folder: str) -> None: ...
    def ping(self) -> None: ...


def gone() -> NotFound:
    return NotFound(
        "file_gone",
        Phrase(
            "The file's content is no longer in the file store.",
            "파일 내용이 파일 저장소에 더 이상 없습니다.",
        ),
    )


class FolderBlobs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        path = self.folder / key
        partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
        with self._errors():
            try:
                for parent in reversed(Path(key).parents[:-1]):
                    (self.folder / parent).mkdir(exist_ok=True)
                with partial.open("wb") as file:
                    if isinstance(data, bytes):
                        file.write(data)
                    else:
                        data.seek(0)
                        shutil.copyfileobj(data, file, _CHUNK_BYTES)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def get(self, key: str) -> bytes:
        with self._errors():
            try:
                return (self.folder / key).read_bytes()
            except FileNotFoundError:
                raise gone() from None

    def chunks(self, key: str, start: int = 0, length: int | None = None) -> Iterator[bytes]:
        with self._errors():
            try:
                file = (self.folder / key).open("rb")
            except FileNotFoundError:
                raise gone() from None
            with file:
                file.seek(start)
                yield from (
                    iter(lambda: file.read(_CHUNK_BYTES), b"") if length is None else [file.read(length)]
                )

    def delete(self, key: str) -> None:
        with self._errors():
            (self.folder / key).unlink(missing_ok=True)

    def delete_folder(self, folder: str) -> None:
        with self._errors(), suppress(FileNotFoundError):
            shutil.rmtree(self.folder / folder)

    def ping(self) -> None:
        if not os.access(self.folder, os.W_OK):
            raise Unavailable(
                "files_unavailable",
                Phrase(
                    "The files folder is missing or cannot be written to.",
                    "파일 폴더가 없거나 폴더에 쓸 수 없습니다.",
                ),
            )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            with needing_room():
                yield
        except OSError as error:
            raise Unavailable(
                "files_unavailable",
                Phrase(
                    f"The files folder failed: {error.strerror}.",
                    f"파일 폴더에서 오류가 발생했습니다: {error.strerror}.",
                ),
            ) from error


class S3Blobs:
    """Keeps bodies in an S3 bucket. Credentials, region and endpoint come from boto3's usual sources."""

    def __init__(self, bucket: str) -> None:
        # boto3 takes a third of a second to import, which the default size need not pay.
        import boto3
        import botocore.session
        from botocore.config import Config

        config = Config(connect_timeout=3, read_timeout=30, retries={"max_attempts": 2, "mode": "standard"})
        core = botocore.session.get_session()
        verify = ca_bundle(core.get_config_variable("ca_bundle"))
        session = boto3.session.Session(botocore_session=core)
        self._client = session.client("s3", verify=verify, config=config)
        if ".amazonaws.com" not in self._client.meta.endpoint_url:
            # Other stores, such as Google Cloud Storage, refuse the checksums that boto3 adds by default.
            for name in ("request_checksum_calculation", "response_checksum_validation"):
                core.set_config_variable(name, os.environ.get(f"AWS_{name.upper()}", "when_required"))
            self._client = session.client("s3", verify=verify, config=config)
        self._bucket = bucket

    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        if not isinstance(data, bytes):
            data.seek(0)
        with self._errors():
            self._client.put_object(Bucket=self._bucket, Key=key, Body=data)

    def get(self, key: str) -> bytes:
        with self._errors():
            try:
                return self._client.get_object(Bucket=self._bucket, Key=key)["Body"].read()
            except self._client.exceptions.NoSuchKey:
                raise gone() from None

    def chunks(self, key: str, start: int = 0, length: int | None = None) -> Iterator[bytes]:
        wanted = f"bytes={start}-{'' if length is None else start + length - 1}"
        with self._errors():
            try:
                body = self._client.get_object(Bucket=self._bucket, Key=key, Range=wanted)["Body"]
            except self._client.exceptions.NoSuchKey:
                raise gone() from None
            except self._client.exceptions.ClientError as error:
                # The range begins at the end, as any range of an empty object does.
                if error.response["Error"].get("Code") == "InvalidRange":
                    return
                raise
            with closing(body):
                yield from body.iter_chunks(_CHUNK_BYTES)

    def delete(self, key: str) -> None:
        with self._errors():
            self._client.delete_object(Bucket=self._bucket, Key=key)

    def delete_folder(self, folder: str) -> None:
        with self._errors():
            pages = self._client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=f"{folder}/"):
                for each in page.get("Contents", ()):
                    self.delete(each["Key"])

    def ping(self) -> None:
        with self._errors():
            self._client.head_bucket(Bucket=self._bucket)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except ClientError as error:
            code = error.response["Error"].get("Code")
            detail = Phrase(
                f"The S3 bucket answered with an error ({code}).", f"S3 버킷이 오류를 반환했습니다({code})."
            )
            raise Unavailable("files_unavailable", detail) from error
        except BotoCoreError as error:
            name = type(error).__name__
            raise Unavailable(
                "files_unavailable",
                Phrase(f"The S3 bucket is not answering ({name}).", f"S3 버킷이 응답하지 않습니다({name})."),
            ) from error
