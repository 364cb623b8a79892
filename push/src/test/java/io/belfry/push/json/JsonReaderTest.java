package io.belfry.push.json;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.json.JsonMapper;

class JsonReaderTest {
  private static final List<String> SAMPLES =
      List.of(
          "{ \"a\" : [1, -0, 1.10, 2e+5, 9007199254740993],\r\n\t\"b\": {\"c\": null}}",
          "[true, false, {}, [], [[ ]], \"a b\\\" \\\\\", \"\\u00e9\\ud83d\\n\"]",
          "\"通知 é 🔔 \u2028, x\"",
          " -12.50E-3 ");

  @Test
  void dropsOnlyWhiteSpaceOutsideStrings() throws Exception {
    assertThat(read(SAMPLES.get(0).getBytes(UTF_8)))
        .isEqualTo("{\"a\":[1,-0,1.10,2e+5,9007199254740993],\"b\":{\"c\":null}}");
    assertThat(read(SAMPLES.get(1).getBytes(UTF_8)))
        .isEqualTo("[true,false,{},[],[[]],\"a b\\\" \\\\\",\"\\u00e9\\ud83d\\n\"]");
  }

  @Test
  void agreesWithJacksonOnDamagedDocuments() {
    Random random = new Random(1);
    int accepted = 0;
    for (int i = 0; i < 40_000; i++) {
      byte[] input = Mutations.of(SAMPLES.get(i % SAMPLES.size()).getBytes(UTF_8), random);
      List<String> ours;
      try {
        ours = jacksonTokens(read(input).getBytes(UTF_8));
        assertThat(ours).isNotEmpty();
        accepted++;
      } catch (JsonException refused) {
        ours = List.of();
      }
      assertThat(ours).as(() -> HexFormat.of().formatHex(input)).isEqualTo(jacksonTokens(input));
    }
    assertThat(accepted).isBetween(2_000, 38_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"c080", "e08080", "eda080", "f0808080", "f4908080", "f5808080", "e4b8"})
  void refusesWhatIsNotUtf8(String hex) {
    assertThatThrownBy(() -> read(HexFormat.of().parseHex("22" + hex + "22")))
        .hasMessageContaining("UTF-8");
  }

  @Test
  void saysThatUtf16IsNotUtf8() {
    assertThatThrownBy(() -> read("{}".getBytes(UTF_16))).hasMessageContaining("must be UTF-8");
  }

  @Test
  void decodesEscapesInText() throws Exception {
    byte[] json = "\"\\u901a\\/\\\\\\\"\\b\\f\\n\\r\\t\\ud83d\\udd14\"".getBytes(UTF_8);
    assertThat(new JsonReader(json, 1).text("it")).isEqualTo("通/\\\"\b\f\n\r\t🔔");
  }

  @Test
  void keepsHalfOfASurrogatePairInAKeyOrValue() throws Exception {
    String document = "{\"\\ud83d\\udd14\":\"\\ud83d\",\"a\\uD83D\":{\"\\udd14\\\\ud83d\":1}}";
    assertThat(read(document.getBytes(UTF_8))).isEqualTo(document);

    JsonReader json = new JsonReader(document.getBytes(UTF_8), 1);
    assertThat(json.nextKey()).isEqualTo("🔔");
    assertThat(json.text("it")).isEqualTo("\ud83d");
  }

  @Test
  void hasNoLimitOnNumbersOrKeys() throws Exception {
    String document = "{\"%s\":[%<s,0.%<s]}".formatted("7".repeat(100_000));
    assertThat(read(document.getBytes(UTF_8))).isEqualTo(document);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``            | a JSON value at byte 0, found the end
          ["钟",secret] | a JSON value at byte 7, found 's'
          {"a":1 "b"}   | ',' or '}' at byte 7, found '"'
          [1 2]         | ',' or ']' at byte 3, found '2'
          {"a":1        | ',' or '}' at byte 6, found the end
          [1            | ',' or ']' at byte 2, found the end
          {a:1}         | a key in double quotes at byte 1, found 'a'
          {"a" 1}       | ':' at byte 5, found '1'
          {"a           | a closing quote
          "a            | a closing quote
          "a\tb"        | a closing quote
          "\\x"         | a JSON escape
          "\\u12"       | four hex digits
          [1.]          | a digit
          {} {}         | the end of the JSON at byte 3, found '{'
          """)
  void saysWhatItExpectedWithoutQuotingTheDocument(String document, String expected) {
    assertThatThrownBy(() -> read(document.getBytes(UTF_8)))
        .hasMessageStartingWith("expected " + expected)
        .hasMessageNotContaining("secret");
  }

  private static String read(byte[] input) throws JsonException {
    JsonReader json = new JsonReader(input, 128);
    byte[] value = json.compactValue();
    json.end();
    return new String(value, UTF_8);
  }

  /** Every token with its text, or none if this is not exactly one value in strict UTF-8. */
  private static List<String> jacksonTokens(byte[] input) {
    List<String> tokens = new ArrayList<>();
    try (JsonParser parser =
        JsonMapper.shared()
            .createParser(UTF_8.newDecoder().decode(ByteBuffer.wrap(input)).toString())) {
      while (parser.nextToken() != null) {
        tokens.add(parser.currentToken() + parser.getString());
        if (parser.streamReadContext().inRoot()) {
          return parser.nextToken() == null ? tokens : List.of();
        }
      }
      return List.of();
    } catch (JacksonException | CharacterCodingException e) {
      return List.of();
    }
  }
}
