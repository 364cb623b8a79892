package io.belfry.server.config;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The settings that every role and command shares: who this process is, and how to reach it.
 *
 * @param bind a host's name or address, not yet resolved
 * @param apiKeys empty if the key is generated
 * @param memberKeys only those that are configured
 */
public record NodeConfig(
    Optional<String> name,
    Path dataDir,
    String bind,
    Optional<TlsConfig> tls,
    int httpPort,
    Optional<URI> url,
    Secret<List<String>> apiKeys,
    Secret<List<String>> publishKeys,
    Secret<List<String>> memberKeys,
    Secret<List<String>> readKeys) {
  public static final String DEFAULT_BIND = "127.0.0.1";

  public static NodeConfig read(Section root) {
    var key =
        ValueParser.matching(
            "[!-~]{16,}",
            "must be 16 or more ASCII characters with no spaces. Make one with: openssl rand -hex 24");
    List<String> apiKeys = root.list("api-key", key);
    List<String> publishKeys = root.list("publish-key", key);
    if (publishKeys.stream().anyMatch(apiKeys::contains)) {
      throw root.error("publish-key", "must differ from api-key, or it could do everything.");
    }
    List<String> memberKeys = root.list("member-key", key.andThen(NodeConfig::checkFitsInUrl));
    if (memberKeys.stream().anyMatch(k -> apiKeys.contains(k) || publishKeys.contains(k))) {
      throw root.error(
          "member-key",
          "must differ from api-key and publish-key, or every worker could do what they allow.");
    }
    List<String> readKeys = root.list("read-key", key);
    if (Stream.of(apiKeys, publishKeys, memberKeys)
        .flatMap(List::stream)
        .anyMatch(readKeys::contains)) {
      throw root.error(
          "read-key",
          "must differ from api-key, publish-key and member-key, or it could do more than read.");
    }
    return new NodeConfig(
        root.optional("name", NodeConfig::checkName),
        root.path("data-dir", "~/.belfry"),
        root.optionalText("bind").orElse(DEFAULT_BIND),
        TlsConfig.read(root.section("tls")),
        root.section("http").port("port", 7070),
        root.section("http").optional("url", ValueParser::publicUrl),
        new Secret<>(apiKeys),
        new Secret<>(publishKeys),
        new Secret<>(memberKeys),
        new Secret<>(readKeys));
  }

  /** These settings with the other's keys. */
  public NodeConfig withKeysOf(NodeConfig other) {
    return new NodeConfig(
        name,
        dataDir,
        bind,
        tls,
        httpPort,
        url,
        other.apiKeys,
        other.publishKeys,
        other.memberKeys,
        other.readKeys);
  }

  private static String checkFitsInUrl(String key) {
    if (!key.matches("[\\w.~-]+")) {
      throw new IllegalArgumentException(
          "goes into the URL of a job's ping, so it may hold only letters, digits and - _ . ~ Make one with: openssl rand -hex 24");
    }
    return key;
  }

  private static String checkName(String name) {
    if (name.length() > 100 || name.chars().anyMatch(c -> c == '/' || Character.isISOControl(c))) {
      throw new IllegalArgumentException("must be one line of at most 100 characters, with no /.");
    }
    return name;
  }
}
