package io.belfry.testkit.provider;

import static io.belfry.testkit.provider.Provider.ACCOUNT;
import static io.belfry.testkit.provider.Provider.SECRET;
import static io.belfry.testkit.provider.Provider.URL_TOKEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.net.PercentEscaper;
import io.belfry.testkit.provider.StandIn.Answer;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * What each provider demands of a request, and how it refuses. Signatures are worked out with
 * another library than the product's, so that the two share no mistake.
 */
final class Rules {
  private static final Pattern ADDRESS = Pattern.compile("\\w\\.\\w|://|\\p{XDigit}::");
  private static final Set<String> NONCES = ConcurrentHashMap.newKeySet();

  static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final transient Answer answer;

    Refusal(Answer answer) {
      this.answer = answer;
    }

    Answer answer() {
      return answer;
    }
  }

  private Rules() {}

  static String webhook(Request request) {
    JsonNode body = request.json();
    require(body.path("version").asInt(0) == 1 && !body.path("alerts").isEmpty(), 400, "");
    return body.path("alerts")
        .valueStream()
        .map(alert -> alert.path("summary").asString())
        .collect(joining("\n"));
  }

  static String dingTalk(Request request) {
    Map<String, String> query = request.query();
    require(URL_TOKEN.equals(query.get("access_token")), 200, "{\"errcode\":300001}");
    String timestamp = query.getOrDefault("timestamp", "0");
    require(
        recent(Instant.ofEpochMilli(Long.parseLong(timestamp)))
            && base64(hmac(SECRET, timestamp + "\n" + SECRET).asBytes()).equals(query.get("sign")),
        200,
        "{\"errcode\":310000}");
    require(bytes(request.body()) <= 20_000, 200, "{\"errcode\":460101}");
    String text = robotText(request);
    require(text.contains("Belfry"), 200, "{\"errcode\":310000}");
    return text;
  }

  static String feishu(Request request) {
    JsonNode body = request.json();
    require(request.uri().getPath().endsWith(URL_TOKEN), 200, "{\"code\":19001}");
    String timestamp = body.path("timestamp").asString("0");
    require(
        recent(Instant.ofEpochSecond(Long.parseLong(timestamp)))
            && base64(hmac(timestamp + "\n" + SECRET, "").asBytes())
                .equals(body.path("sign").asString("")),
        200,
        "{\"code\":19021}");
    require(
        body.path("msg_type").asString("").equals("text") && bytes(request.body()) <= 20_000,
        400,
        "{\"code\":9499}");
    return body.path("content").path("text").stringValue();
  }

  static String weCom(Request request) {
    require(URL_TOKEN.equals(request.query().get("key")), 200, "{\"errcode\":93000}");
    String text = robotText(request);
    require(bytes(text) <= 2048, 200, "{\"errcode\":40058}");
    return text;
  }

  static String slack(Request request) {
    require(request.uri().getPath().endsWith(URL_TOKEN), 404, "no_service");
    String text = request.json().path("text").asString("");
    require(!text.isEmpty() && text.length() <= 4000, 400, "invalid_payload");
    return text;
  }

  static String alertmanager(Request request) {
    require(request.uri().getPath().equals("/api/v2/alerts"), 404, "");
    JsonNode alerts = request.json();
    require(alerts.isArray(), 400, "");
    for (JsonNode alert : alerts) {
      require(alert.path("labels").has("alertname"), 400, "");
      Instant start = Instant.parse(alert.path("startsAt").asString());
      require(!Instant.parse(alert.path("endsAt").asString()).isBefore(start), 400, "");
    }
    return alerts
        .valueStream()
        .map(alert -> alert.at("/annotations/summary").asString())
        .collect(joining("\n"));
  }

  static String twilio(Request request) {
    require(
        request.uri().getPath().equals("/2010-04-01/Accounts/" + ACCOUNT + "/Messages.json"),
        404,
        "{\"code\":20404}");
    require(
        request
            .header("Authorization")
            .equals("Basic " + base64((ACCOUNT + ":" + SECRET).getBytes(UTF_8))),
        401,
        "{\"code\":20003}");
    Map<String, String> form = request.form();
    require(form.getOrDefault("To", "").matches("\\+\\d{11,15}"), 400, "{\"code\":21211}");
    require(
        form.containsKey("From") != form.containsKey("MessagingServiceSid"),
        400,
        "{\"code\":21603}");
    String text = form.getOrDefault("Body", "");
    require(!text.isEmpty() && text.length() <= 1600, 400, "{\"code\":21617}");
    return text;
  }

  static String aliyun(Request request) {
    require(
        request.header("Authorization").equals(aliyunAuthorization(request)),
        400,
        aliyunCode("SignatureDoesNotMatch"));
    String date = request.header("x-acs-date");
    require(
        !date.contains(".") && recent(Instant.parse(date)),
        400,
        aliyunCode("InvalidTimeStamp.Expired"));
    require(
        NONCES.add(request.header("x-acs-signature-nonce")), 400, aliyunCode("SignatureNonceUsed"));
    require(
        request.header("x-acs-action").equals("SendSms")
            && request.header("x-acs-version").equals("2017-05-25"),
        404,
        aliyunCode("InvalidAction.NotFound"));
    Map<String, String> query = request.query();
    require(
        Provider.SIGN_NAME.equals(query.get("SignName")),
        200,
        aliyunCode("isv.SMS_SIGNATURE_ILLEGAL"));
    require(
        Provider.TEMPLATE.equals(query.get("TemplateCode")),
        200,
        aliyunCode("isv.SMS_TEMPLATE_ILLEGAL"));
    require(
        query.getOrDefault("PhoneNumbers", "").matches("\\+?\\d{11,15}"),
        200,
        aliyunCode("isv.MOBILE_NUMBER_ILLEGAL"));
    JsonNode variables = JsonMapper.shared().readTree(query.getOrDefault("TemplateParam", "{}"));
    List<String> values =
        List.of("group", "member", "event", "note").stream()
            .map(name -> variables.path(name).asString(""))
            .toList();
    for (String value : values) {
      require(!value.isEmpty(), 200, aliyunCode("isv.TEMPLATE_MISSING_PARAMETERS"));
      require(value.length() <= 35, 200, aliyunCode("isv.PARAM_LENGTH_LIMIT"));
      require(!ADDRESS.matcher(value).find(), 200, aliyunCode("isv.PARAM_NOT_SUPPORT_URL"));
    }
    return String.join(" | ", values);
  }

  private static String aliyunAuthorization(Request request) {
    var escaper = new PercentEscaper("-_.~", false);
    List<String> signed =
        List.of(
            "host",
            "x-acs-action",
            "x-acs-content-sha256",
            "x-acs-date",
            "x-acs-signature-nonce",
            "x-acs-version");
    String canonical =
        String.join(
            "\n",
            "POST",
            request.uri().getPath(),
            request.query().entrySet().stream()
                .map(pair -> pair.getKey() + "=" + escaper.escape(pair.getValue()))
                .collect(joining("&")),
            signed.stream()
                .map(name -> name + ":" + request.header(name) + "\n")
                .collect(joining()),
            String.join(";", signed),
            Hashing.sha256().hashString(request.body(), UTF_8).toString());
    HashCode signature =
        hmac(SECRET, "ACS3-HMAC-SHA256\n" + Hashing.sha256().hashString(canonical, UTF_8));
    return "ACS3-HMAC-SHA256 Credential=%s,SignedHeaders=%s,Signature=%s"
        .formatted(ACCOUNT, String.join(";", signed), signature);
  }

  private static String aliyunCode(String code) {
    return "{\"Code\":\"" + code + "\"}";
  }

  private static String robotText(Request request) {
    JsonNode body = request.json();
    require(body.path("msgtype").asString("").equals("text"), 200, "{\"errcode\":40008}");
    return body.path("text").path("content").stringValue();
  }

  static void require(boolean rule, int status, String refusal) {
    if (!rule) {
      throw new Refusal(new Answer(status, refusal));
    }
  }

  private static boolean recent(Instant signed) {
    return Duration.between(signed, Instant.now()).abs().toMinutes() < 15;
  }

  private static HashCode hmac(String key, String message) {
    return Hashing.hmacSha256(key.getBytes(UTF_8)).hashString(message, UTF_8);
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  private static int bytes(String text) {
    return text.getBytes(UTF_8).length;
  }
}
