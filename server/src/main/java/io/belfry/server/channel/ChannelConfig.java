package io.belfry.server.channel;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.server.config.KeyLocations;
import io.belfry.server.config.Section;
import io.belfry.server.config.ValueParser;
import io.belfry.server.support.CheckReport;
import io.belfry.server.support.UserException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/** One entry under {@code channels}. */
public record ChannelConfig(String name, Type type, Route route, ProviderConfig provider) {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** Below Aliyun's limit of 50 a day for one number, so that the day's last SMS still arrives. */
  private static final int DAILY_SMS_LIMIT = 40;

  /** The values of {@code type}. */
  public enum Type {
    EMAIL,
    WEBHOOK,
    ALIYUN_SMS,
    TWILIO,
    DINGTALK,
    FEISHU,
    WECOM,
    SLACK,
    ALERTMANAGER
  }

  /** In the order of the file. */
  public static List<ChannelConfig> readAll(Section root) {
    Section channels = root.section("channels");
    return channels.keys().stream().map(name -> read(channels, name)).toList();
  }

  /** Builds the channel. It connects only when it sends. */
  public NamedChannel open(KeyLocations locations) {
    try {
      return new NamedChannel(name, ValueParser.spelling(type), route, provider.open());
    } catch (UserException unreadableCaFile) {
      throw locations.error(
          "channels." + name + ".ca-file", String.valueOf(unreadableCaFile.getMessage()));
    }
  }

  public void check(KeyLocations locations, CheckReport report) {
    report.attempt(
        "channel " + name,
        () -> {
          open(locations).channel().check();
          return "its server answers; `belfry test-alert` sends a real notice";
        });
  }

  private static ChannelConfig read(Section channels, String name) {
    if (!name.matches("[\\p{L}\\p{N}][\\p{L}\\p{N}._-]{0,63}")) {
      throw channels.error(name, "a channel's name has up to 64 letters, digits and ._- signs.");
    }
    Section section = channels.section(name);
    Type type = section.required("type", text -> ValueParser.choice(text, Type.class));
    Duration timeout = section.positiveDuration("timeout", TIMEOUT);
    ProviderConfig provider = new ProviderReader(section, timeout).read(type);
    return new ChannelConfig(name, type, route(section, type), provider);
  }

  private static Route route(Section section, Type type) {
    boolean sms = type == Type.ALIYUN_SMS || type == Type.TWILIO;
    return new Route(
        Set.copyOf(section.texts("groups")),
        Set.copyOf(section.list("kinds", ChannelConfig::kind)),
        section.duration("after", Duration.ZERO),
        section.flag("resolved", true),
        sms
            ? OptionalInt.of(section.integer("daily-limit", DAILY_SMS_LIMIT, 1, 1_000_000))
            : OptionalInt.empty(),
        HoursReader.read(section));
  }

  private static AlertKind kind(String label) {
    Set<AlertKind> routed = EnumSet.complementOf(EnumSet.of(AlertKind.TEST));
    String labels = routed.stream().map(AlertKind::label).collect(Collectors.joining(", "));
    return AlertKind.ofLabel(label.replace('_', '-'))
        .filter(routed::contains)
        .orElseThrow(() -> new IllegalArgumentException("must be a list of: " + labels + "."));
  }
}
