package io.belfry.server.channel;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.server.config.Checks;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Section;
import io.belfry.server.config.Value;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The {@code channels} section. */
public final class ChannelConfig {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** Under Aliyun's own limit of 50 a day for one number, so that the last one still arrives. */
  private static final int SMS_A_DAY = 40;

  private enum Type {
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

  private record Entry(String name, Type type, Route route, Supplier<Channel> opener) {}

  private final List<Entry> entries;

  private ChannelConfig(List<Entry> entries) {
    this.entries = entries;
  }

  public static ChannelConfig read(NodeConfig node) {
    Section channels = node.root().section("channels");
    return new ChannelConfig(channels.keys().stream().map(name -> entry(channels, name)).toList());
  }

  /** Builds the channels, in the order written. Nothing is connected until one sends. */
  public List<NamedChannel> open() {
    return entries.stream()
        .map(
            entry ->
                new NamedChannel(
                    entry.name(),
                    Value.spelling(entry.type()),
                    entry.route(),
                    entry.opener().get()))
        .toList();
  }

  public void check(Checks checks) {
    for (Entry entry : entries) {
      checks.attempt(
          "channel " + entry.name(),
          () -> {
            entry.opener().get().check();
            return "its server answers; `belfry test-alert` sends a real notice";
          });
    }
  }

  private static Entry entry(Section channels, String name) {
    if (!name.matches("[\\p{L}\\p{N}][\\p{L}\\p{N}._-]{0,63}")) {
      throw channels.error(name, "a channel's name has up to 64 letters, digits and ._- signs.");
    }
    Section section = channels.section(name);
    Type type = section.required("type", text -> Value.choice(text, Type.class));
    Duration timeout = section.positiveDuration("timeout", TIMEOUT);
    HttpChannels http = new HttpChannels(section, timeout);
    Supplier<Channel> opener =
        switch (type) {
          case EMAIL -> EmailConfig.read(section, timeout);
          case WEBHOOK -> http.webhook();
          case ALIYUN_SMS -> http.aliyunSms();
          case TWILIO -> http.twilio();
          case DINGTALK -> http.dingTalk();
          case FEISHU -> http.feishu();
          case WECOM -> http.weCom();
          case SLACK -> http.slack();
          case ALERTMANAGER -> http.alertmanager();
        };
    return new Entry(name, type, route(section, type), opener);
  }

  private static Route route(Section section, Type type) {
    boolean sms = type == Type.ALIYUN_SMS || type == Type.TWILIO;
    return new Route(
        Set.copyOf(section.texts("groups")),
        Set.copyOf(section.list("kinds", ChannelConfig::kind)),
        section.duration("after", Duration.ZERO),
        section.flag("resolved", true),
        sms
            ? OptionalInt.of(section.integer("daily-limit", SMS_A_DAY, 1, 1_000_000))
            : OptionalInt.empty());
  }

  private static AlertKind kind(String label) {
    Set<AlertKind> routed = EnumSet.complementOf(EnumSet.of(AlertKind.TEST));
    return AlertKind.ofLabel(label.replace('_', '-'))
        .filter(routed::contains)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    routed.stream()
                        .map(AlertKind::label)
                        .collect(Collectors.joining(", ", "must be a list of: ", "."))));
  }
}
