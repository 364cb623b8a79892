package io.belfry.database;

import io.belfry.testkit.database.PostgresServer;

class PostgresTest extends ServerContract {
  PostgresTest() {
    super(new PostgresServer());
  }
}
