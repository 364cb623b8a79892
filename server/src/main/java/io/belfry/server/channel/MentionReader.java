package io.belfry.server.channel;

import io.belfry.monitor.channel.http.Mentions;
import io.belfry.server.config.Section;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Reads a chat channel's {@code mention}, and refuses what its provider would silently ignore. */
record MentionReader(ChannelConfig.Type type) {
  /** They share a message with the alerts. */
  private static final int MAX_MENTIONS = 20;

  private static final Set<String> EVERYBODY = Set.of("all", "everyone", "channel", "所有人");

  /** Marks an id that looks like a phone number or like {@code all}. */
  private static final String ID_PREFIX = "id:";

  private enum Kind {
    ALL,
    PHONE,
    ID
  }

  private record Entry(Kind kind, String value) {}

  Mentions read(Section section) {
    List<Entry> entries = section.list("mention", this::parse).stream().distinct().toList();
    if (entries.size() > MAX_MENTIONS) {
      throw section.error(
          "mention", "has more than %d entries. Use `all` instead.".formatted(MAX_MENTIONS));
    }
    return new Mentions(
        !values(entries, Kind.ALL).isEmpty(),
        values(entries, Kind.PHONE),
        values(entries, Kind.ID));
  }

  private static List<String> values(List<Entry> entries, Kind kind) {
    return entries.stream().filter(entry -> entry.kind() == kind).map(Entry::value).toList();
  }

  private Entry parse(String typed) {
    // A Chinese keyboard gives full-width digits and signs.
    String text = Normalizer.normalize(typed, Normalizer.Form.NFKC).replaceFirst("^@", "");
    if (EVERYBODY.contains(text.toLowerCase(Locale.ROOT))) {
      return new Entry(Kind.ALL, "");
    }
    String digits = text.replaceAll("[\\h().-]", "");
    if (digits.matches("(\\+86|0086|86)?1\\d{10}")) {
      return phone(digits.substring(digits.length() - 11));
    }
    if (digits.matches("\\+\\d{7,15}")) {
      // DingTalk writes a foreign number as +852-51234567.
      return phone(
          text.replaceFirst("\\h+", "-")
              .replaceAll("[\\h().]", "")
              .replaceAll("(?<=-\\d{1,15})-", ""));
    }
    return id(text.startsWith(ID_PREFIX) ? text.substring(ID_PREFIX.length()).strip() : text);
  }

  private Entry phone(String number) {
    if (type == ChannelConfig.Type.FEISHU || type == ChannelConfig.Type.SLACK) {
      throw new IllegalArgumentException("this chat cannot mention by phone number. " + fix());
    }
    return new Entry(Kind.PHONE, number);
  }

  private Entry id(String text) {
    if (type == ChannelConfig.Type.SLACK && text.equalsIgnoreCase("here")) {
      return new Entry(Kind.ID, "here");
    }
    String pattern =
        switch (type) {
          case FEISHU -> "ou_[A-Za-z0-9]{1,64}";
          case SLACK -> "[UWS](?=.*\\d)[A-Z0-9]{8,20}";
          case WECOM -> "[A-Za-z0-9][\\w.@-]{0,63}";
          default -> "[\\w.-]{1,64}";
        };
    String id = type == ChannelConfig.Type.SLACK ? text.toUpperCase(Locale.ROOT) : text;
    if (!id.matches(pattern)) {
      throw new IllegalArgumentException("this chat cannot mention by that. " + fix());
    }
    return new Entry(Kind.ID, id);
  }

  private String fix() {
    String accepted =
        switch (type) {
          case FEISHU -> "an Open ID, which starts with ou_";
          case SLACK ->
              "a member ID such as U012AB3CD (Copy member ID, in the profile), a user group's ID such as S012AB3CD, `here`";
          default -> "a mobile number, a user id from the organisation's contacts";
        };
    return "Give " + accepted + ", or `all`. Put several in a list.";
  }
}
