package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Notice;
import java.net.URI;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import tools.jackson.databind.json.JsonMapper;

/** Sends SMS through Aliyun. */
public record AliyunAccount(Endpoint endpoint, AliyunSigner signer, SmsTemplate template)
    implements SmsChannel.Account {
  public static final URI ENDPOINT = URI.create("https://dysmsapi.aliyuncs.com/");

  @Override
  public void send(Notice notice, String number) throws ChannelFailure {
    Map<String, String> query =
        Map.of(
            "PhoneNumbers", number,
            "SignName", template.signName(),
            "TemplateCode", template.code(),
            "TemplateParam", JsonMapper.shared().writeValueAsString(template.variables(notice)));
    Map<String, String> headers =
        signer.headers(
            endpoint.host(),
            "SendSms",
            "2017-05-25",
            query,
            Instant.now(),
            UUID.randomUUID().toString());
    ProviderResponse reply = endpoint.withQuery(query).post(headers, "");
    reply.requireCode("Code", "OK", code -> failureFor(code, reply));
  }

  private static ChannelFailure failureFor(String code, ProviderResponse reply) {
    String message = "Aliyun error " + code + hint(code);
    if (code.equals("isv.BUSINESS_LIMIT_CONTROL") || code.startsWith("Throttling")) {
      return ChannelFailure.throttled(message);
    }
    // `isv` codes are the customer's errors, and `isp` codes are Aliyun's own.
    boolean misconfigured = code.startsWith("isv.") || code.equals("isp.RAM_PERMISSION_DENY");
    return misconfigured || reply.status() / 100 == 4
        ? ChannelFailure.permanent(message)
        : ChannelFailure.retry(message);
  }

  private static String hint(String code) {
    return switch (code) {
      case "SignatureDoesNotMatch", "InvalidAccessKeyId.NotFound" ->
          ": check `access-key-id` and `access-key-secret`";
      case "isv.SMS_SIGNATURE_ILLEGAL" -> ": check `sign-name`";
      case "isv.SMS_TEMPLATE_ILLEGAL" -> ": check `template-code`";
      case "isv.TEMPLATE_MISSING_PARAMETERS" ->
          ": the template may use only group, member, event and note";
      case "isv.PARAM_LENGTH_LIMIT" -> ": lower `variable-limit`";
      case "isv.MOBILE_NUMBER_ILLEGAL" -> ": not a mobile number";
      case "isv.OUT_OF_SERVICE", "isv.AMOUNT_NOT_ENOUGH" -> ": check the account's balance";
      default -> "";
    };
  }
}
