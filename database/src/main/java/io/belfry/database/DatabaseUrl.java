package io.belfry.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/** A PostgreSQL, MySQL or MariaDB server, as {@code database.url} names it. */
public record DatabaseUrl(
    Dialect dialect,
    String host,
    int port,
    String name,
    String user,
    String password,
    SslMode sslMode,
    Optional<Path> caFile)
    implements Connector {

  /** PostgreSQL's modes, which mean the same here for MySQL. */
  public enum SslMode {
    DISABLE,
    PREFER,
    REQUIRE,
    VERIFY_CA,
    VERIFY_FULL;

    String spelling() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** The password runs to the last @, so that a variable's value need not be encoded. */
  private static final Pattern URL =
      Pattern.compile(
          "(?is)(?:jdbc:)?(?<scheme>postgres(?:ql)?|mysql|mariadb)://"
              + "(?<user>[^:/?]+)(?::(?<password>.*))?@"
              + "(?<host>[\\w.-]+|\\[[\\da-f:.]+])(?::(?<port>\\d{1,5}))?"
              + "/(?<name>[^/?#@\\s]+)(?:\\?(?<options>[^@]*))?");

  /**
   * Reads a URL. The function turns the name of a file into its path.
   *
   * @throws IllegalArgumentException with what is expected, and no part of the text
   */
  public static DatabaseUrl parse(String text, Function<String, Path> files) {
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw new IllegalArgumentException(
          text.regionMatches(true, 0, "sqlite", 0, 6)
              ? "is only for a server. For SQLite, remove it: the file is then kept in data-dir."
              : "must look like postgresql://user:password@host:5432/name or mysql://user:password@host:3306/name.");
    }
    boolean postgres = url.group("scheme").regionMatches(true, 0, "p", 0, 1);
    String usualPort = postgres ? "5432" : "3306";
    int port = Integer.parseInt(Objects.requireNonNullElse(url.group("port"), usualPort));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("must have a port from 1 to 65535.");
    }
    Optional<SslMode> mode = Optional.empty();
    Optional<Path> caFile = Optional.empty();
    for (String option : Objects.requireNonNullElse(url.group("options"), "").split("&", -1)) {
      String value = decode(option.substring(option.indexOf('=') + 1));
      switch (plain(option.replaceFirst("=.*", ""))) {
        case "" -> {}
        case "sslmode" -> mode = Optional.of(sslMode(value));
        case "sslrootcert", "sslca" -> caFile = Optional.of(files.apply(value));
        default ->
            throw new IllegalArgumentException(
                "may have only the options sslmode and sslrootcert. Belfry sets the rest itself.");
      }
    }
    SslMode sslMode = mode.orElse(caFile.isPresent() ? SslMode.VERIFY_FULL : SslMode.PREFER);
    if (caFile.isPresent() && sslMode.compareTo(SslMode.VERIFY_CA) < 0) {
      throw new IllegalArgumentException(
          "has an sslrootcert that its sslmode would not use. Set sslmode=verify-full or verify-ca.");
    }
    return new DatabaseUrl(
        postgres ? Dialect.POSTGRESQL : Dialect.MYSQL,
        url.group("host"),
        port,
        decode(url.group("name")),
        decode(url.group("user")),
        decode(Objects.requireNonNullElse(url.group("password"), "")),
        sslMode,
        caFile);
  }

  public DatabaseUrl withPassword(String other) {
    return new DatabaseUrl(dialect, host, port, name, user, other, sslMode, caFile);
  }

  @Override
  public DataSource dataSource(Duration socketTimeout) throws SQLException {
    return dialect == Dialect.POSTGRESQL
        ? PostgresDriver.dataSource(this, socketTimeout)
        : MySqlDriver.dataSource(this, socketTimeout);
  }

  @Override
  public String redact(String text) {
    return password.isEmpty() ? text : text.replace(password, "(hidden)");
  }

  @Override
  public String toString() {
    return "%s at %s:%d/%s"
        .formatted(dialect == Dialect.POSTGRESQL ? "PostgreSQL" : "MySQL", host, port, name);
  }

  /** Takes the spellings of MySQL's own clients too. */
  private static SslMode sslMode(String text) {
    return switch (plain(text)) {
      case "disable", "disabled" -> SslMode.DISABLE;
      case "prefer", "preferred" -> SslMode.PREFER;
      case "require", "required" -> SslMode.REQUIRE;
      case "verifyca" -> SslMode.VERIFY_CA;
      case "verifyfull", "verifyidentity" -> SslMode.VERIFY_FULL;
      default ->
          throw new IllegalArgumentException(
              "must have an sslmode of disable, prefer, require, verify-ca or verify-full.");
    };
  }

  private static String plain(String word) {
    return word.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
  }

  /** A + stays a +, and so does a % that begins no escape. */
  private static String decode(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
