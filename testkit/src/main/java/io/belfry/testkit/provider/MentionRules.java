package io.belfry.testkit.provider;

import static io.belfry.testkit.provider.Rules.require;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Whom a chat would notify. A mention that the real chat would silently ignore is refused here, so
 * that a test cannot miss it.
 */
final class MentionRules {
  private static final String PHONE = "1\\d{10}|\\+\\d[\\d-]{6,16}";
  private static final String ID = "[\\w.@-]{1,64}";
  private static final String REFUSAL = "{\"errcode\":40035}";

  private MentionRules() {}

  /** Numbers, ids, and {@code all} for everybody. */
  static List<String> of(Provider provider, Request request, String text) {
    return switch (provider) {
      case DINGTALK -> dingTalk(request.json().path("at"), text);
      case WECOM -> weCom(request.json().path("text"), text);
      case FEISHU -> tags(text, "<at\\b[^>]*>", "<at user_id=\"(all|ou_\\w+)\">");
      case SLACK ->
          tags(text, "<[@!][^>]*>", "<(?:@(?=[UW])|!subteam\\^(?=S)|!(?=here>|channel>))(\\w+)>");
      default -> List.of();
    };
  }

  private static List<String> dingTalk(JsonNode at, String text) {
    List<String> mentioned = strings(at.path("atMobiles"), PHONE);
    mentioned.addAll(strings(at.path("atUserIds"), ID));
    List<String> words = List.of(text.split("\\s", -1));
    mentioned.forEach(name -> require(words.contains("@" + name), 400, REFUSAL));
    require(!at.has("isAtAll") || at.path("isAtAll").isBoolean(), 400, REFUSAL);
    if (at.path("isAtAll").asBoolean(false)) {
      mentioned.add("all");
    }
    return mentioned;
  }

  private static List<String> weCom(JsonNode fields, String text) {
    List<String> mentioned = strings(fields.path("mentioned_mobile_list"), PHONE + "|@all");
    mentioned.addAll(strings(fields.path("mentioned_list"), ID));
    mentioned.addAll(tags(text, "<@[^>]*>", "<@(.*)>"));
    mentioned.replaceAll(name -> name.equals("@all") ? "all" : name);
    return mentioned;
  }

  private static List<String> tags(String text, String any, String valid) {
    List<String> mentioned = new ArrayList<>();
    for (var found : Pattern.compile(any).matcher(text).results().toList()) {
      var tag = Pattern.compile(valid).matcher(found.group());
      require(tag.matches(), 400, REFUSAL);
      mentioned.add(tag.group(1).equals("channel") ? "all" : tag.group(1));
    }
    return mentioned;
  }

  private static List<String> strings(JsonNode list, String pattern) {
    require(list.isMissingNode() || list.isArray(), 400, REFUSAL);
    List<String> values = new ArrayList<>();
    for (JsonNode value : list) {
      require(value.isString() && value.asString().matches(pattern), 400, REFUSAL);
      values.add(value.asString());
    }
    return values;
  }
}
