package io.belfry.server.config;

import io.belfry.server.support.UserException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** The PEM certificate chain and private key that every listener uses. */
public record TlsConfig(Path certificate, Path key) {
  static Optional<TlsConfig> read(Section tls) {
    Optional<Path> certificate = tls.path("certificate");
    Optional<Path> key = tls.path("key");
    if (certificate.isEmpty() && key.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new TlsConfig(
            certificate.orElseThrow(() -> tls.missing("certificate")),
            key.orElseThrow(() -> tls.missing("key"))));
  }

  /** Reads both files. Commands that only call a server do not, as they may lack the right. */
  public SslContext openServerContext(KeyLocations locations) {
    requireReadable(locations, "tls.certificate", certificate);
    requireReadable(locations, "tls.key", key);
    // Netty's own list of ciphers lacks ChaCha20, so the Java runtime's is used.
    var runtime = (SSLSocketFactory) SSLSocketFactory.getDefault();
    try {
      return SslContextBuilder.forServer(certificate.toFile(), key.toFile())
          .ciphers(List.of(runtime.getDefaultCipherSuites()))
          .build();
    } catch (IllegalArgumentException | SSLException e) {
      throw locations.error(
          "tls",
          "needs a PEM certificate and an unencrypted PKCS #8 key (BEGIN PRIVATE KEY). Convert"
              + " another key with: openssl pkcs8 -topk8 -nocrypt -in old.pem -out key.pem");
    }
  }

  /** Trusts the certificates in a PEM file beside those of the JDK. */
  public static X509TrustManager trust(Path certificate) {
    try (InputStream pem = Files.newInputStream(certificate)) {
      var trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      var managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init((KeyStore) null);
      var system = (X509TrustManager) managers.getTrustManagers()[0];
      List<Certificate> anchors = new ArrayList<>(List.of(system.getAcceptedIssuers()));
      anchors.addAll(CertificateFactory.getInstance("X.509").generateCertificates(pem));
      for (Certificate anchor : anchors) {
        trusted.setCertificateEntry("anchor-" + trusted.size(), anchor);
      }
      managers.init(trusted);
      return (X509TrustManager) managers.getTrustManagers()[0];
    } catch (IOException | GeneralSecurityException e) {
      throw new UserException(certificate + " is not a readable PEM certificate.", e);
    }
  }

  private static void requireReadable(KeyLocations locations, String key, Path file) {
    if (!Files.isReadable(file)) {
      throw locations.error(key, "cannot read " + file + ". Check the path and its permissions.");
    }
  }
}
