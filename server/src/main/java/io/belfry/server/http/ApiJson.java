package io.belfry.server.http;

import tools.jackson.databind.json.JsonMapper;

/** The mapper for the API's replies and small requests. Message payloads never pass through it. */
public final class ApiJson {
  public static final JsonMapper MAPPER = JsonMapper.builder().build();

  private ApiJson() {}
}
