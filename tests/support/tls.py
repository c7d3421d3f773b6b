"""A private certificate authority, and TLS in front of any of the tests' servers."""

import asyncio
import ipaddress
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


class Authority:
    """`file` is the authority's certificate. It has signed one for 127.0.0.1."""

    def __init__(self, folder):
        self._key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        self._name = x509.Name.from_rfc4514_string(f"CN={folder.name}")
        signs_certificates = x509.KeyUsage(*[False] * 5, True, True, False, False)
        own = self._sign(self._name, self._key, x509.BasicConstraints(True, None), signs_certificates)
        address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
        leaf = self._sign(x509.Name.from_rfc4514_string("CN=server"), key, address)
        self.file, chain = folder / "ca.pem", folder / "server.pem"
        self.file.write_bytes(own)
        chain.write_bytes(leaf + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(chain)

    def _sign(self, name, key, *extensions):
        now, day = datetime.now(UTC), timedelta(1)
        built = x509.CertificateBuilder(
            self._name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        built = built.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        signer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        built = built.add_extension(signer, False)
        for extension in extensions:
            built = built.add_extension(extension, True)
        return built.sign(self._key, hashes.SHA256()).public_bytes(Encoding.PEM)

    @contextmanager
    def in_front_of(self, url):
        """Yields the https:// address that leads to the plain server at `url`."""
        target, loop, stopping = urlsplit(url), asyncio.new_event_loop(), asyncio.Event()

        async def copy(reader, writer):
            with suppress(OSError):
                while data := await reader.read(65536):
                    writer.write(data)
            writer.close()

        async def relay(reader, writer):
            with suppress(asyncio.CancelledError):
                replies, requests = await asyncio.open_connection("127.0.0.1", target.port)
                await asyncio.gather(copy(reader, requests), copy(replies, writer))

        async def serve():
            await stopping.wait()
            server.close()

        def run():
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(serve())

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        starting = asyncio.start_server(relay, "127.0.0.1", 0, ssl=self._context)
        server = asyncio.run_coroutine_threadsafe(starting, loop).result()
        try:
            yield f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}{target.path}"
        finally:
            loop.call_soon_threadsafe(stopping.set)
            thread.join()
