"""An HTTPS source, against a local server with a certificate of its own."""

import ssl
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from tests.canon.stack import RUNNING, declare

LONG_AGO = {"not_before": datetime(2001, 1, 1, tzinfo=UTC), "not_after": datetime(2002, 1, 1, tzinfo=UTC)}


@pytest.mark.parametrize(
    ("certificate", "fault"),
    [
        (lambda ours: ours.issue_cert("127.0.0.1"), None),
        (lambda ours: ours.issue_cert("other.test"), "mismatch"),
        (lambda ours: ours.issue_cert("127.0.0.1", **LONG_AGO), "expired"),
        (lambda _: trustme.CA().issue_cert("127.0.0.1"), "issuer"),
    ],
    ids=["good", "another name", "expired", "another authority"],
)
def test_only_a_good_certificate_gets_the_token(vault, tmp_path, monkeypatch, certificate, fault):
    authority, context, tokens = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    certificate(authority).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("API_TOKEN", "for-the-test")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            tokens.append(self.headers["Authorization"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'[{"state": "running"}]')

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            address = f"https://127.0.0.1:{server.server_port}"
            declare(vault, sources={"api": {"http": address, "token_env": "API_TOKEN"}})
            verdict = vault.state_verify("api", RUNNING)
        finally:
            server.shutdown()
    if fault:
        assert (verdict.holds, tokens) == (False, [])
        assert "certificate verify failed" in verdict.error and fault in verdict.error
    else:
        assert verdict.holds and set(tokens) == {"Bearer for-the-test"}
