package io.belfry.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One line per event on standard error, at the level in {@code BELFRY_LOG}. Set up in code, which
 * starts faster than XML.
 */
public final class Logging extends ContextAwareBase implements Configurator {
  /** They log a stack trace per reconnect; Belfry says the same once, in its own words. */
  private static final List<String> SILENCED =
      List.of(
          "org.apache.zookeeper.ClientCnxn", "org.apache.zookeeper.client", "org.apache.curator");

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setCharset(UTF_8);
    encoder.setLayout(new Line());
    var console = new ConsoleAppender<ILoggingEvent>();
    console.setContext(context);
    console.setTarget("System.err");
    console.setEncoder(encoder);
    console.start();

    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(console);
    // Libraries never go below this: at debug level they print credentials and payloads.
    root.setLevel(Level.ERROR);
    Level level = Level.toLevel(System.getenv("BELFRY_LOG"), Level.INFO);
    context.getLogger("io.belfry").setLevel(level);
    context.getLogger("io.netty").setLevel(Level.WARN);
    // Their errors quote addresses and values. The database module reports the same without them.
    List.of("com.zaxxer.hikari", "org.flywaydb", "org.mariadb", "org.sqlite")
        .forEach(name -> context.getLogger(name).setLevel(Level.OFF));
    if (level.isGreaterOrEqual(Level.INFO)) {
      SILENCED.forEach(name -> context.getLogger(name).setLevel(Level.OFF));
    } else {
      root.setLevel(Level.WARN);
    }
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  private static final class Line extends LayoutBase<ILoggingEvent> {
    /** Names come from users, and must not start a line or send control codes to a terminal. */
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u2028\\u2029]");

    // Loads the time zone now: it cannot be read once file descriptors have run out.
    private final DateTimeFormatter time =
        DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXX")
            .withZone(ZoneId.systemDefault());

    @Override
    public String doLayout(ILoggingEvent event) {
      IThrowableProxy failure = event.getThrowableProxy();
      return "%s %-5s %s%n%s"
          .formatted(
              time.format(event.getInstant()),
              event.getLevel(),
              CONTROL.matcher(String.valueOf(event.getFormattedMessage())).replaceAll("?"),
              failure == null ? "" : ThrowableProxyUtil.asString(failure));
    }
  }
}
