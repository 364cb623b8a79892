package io.belfry.database;

import io.belfry.testkit.database.MariaDbServer;

class MariaDbTest extends ServerContract {
  MariaDbTest() {
    super(new MariaDbServer());
  }
}
