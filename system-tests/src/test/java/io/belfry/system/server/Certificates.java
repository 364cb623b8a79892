package io.belfry.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Child;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** Self-signed certificates by name, and the two files that a server's configuration names. */
record Certificates(Path folder) {
  Path certificateFile() {
    return folder.resolve("cert.pem");
  }

  Path keyFile() {
    return folder.resolve("key.pem");
  }

  /** The kind is what follows openssl's {@code -newkey}. */
  void make(String name, String kind) {
    String openssl =
        "openssl req -x509 -newkey %2$s -nodes -keyout %1$s.key -out %1$s.crt -subj /CN=%1$s -addext subjectAltName=IP:127.0.0.1"
            .formatted(name, kind);
    Child child = Child.start(new ProcessBuilder("sh", "-c", openssl).directory(folder.toFile()));
    assertThat(child.exitStatus()).as(child.output()).isZero();
  }

  void install(String certificate, String key) throws IOException {
    Files.copy(
        folder.resolve(certificate + ".crt"),
        certificateFile(),
        StandardCopyOption.REPLACE_EXISTING);
    Files.copy(folder.resolve(key + ".key"), keyFile(), StandardCopyOption.REPLACE_EXISTING);
  }

  /** Fails unless the port shows that certificate. */
  SSLSocket connect(int port, String name) throws IOException, GeneralSecurityException {
    KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
    trusted.load(null, null);
    try (InputStream pem = Files.newInputStream(folder.resolve(name + ".crt"))) {
      trusted.setCertificateEntry(
          name, CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    var managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    managers.init(trusted);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, managers.getTrustManagers(), null);
    var socket =
        (SSLSocket) context.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout((int) Child.PATIENCE.toMillis());
    socket.startHandshake();
    return socket;
  }
}
