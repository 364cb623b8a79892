package io.belfry.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteTest extends DatabaseContract {
  @TempDir Path folder;

  @Override
  SqliteFile create() {
    return new SqliteFile(folder.resolve("a b?c=%41#/belfry.db"));
  }

  @Test
  void nothingIsMadeBeforeTheFirstUseAndThenOnlyForItsOwner() throws IOException {
    SqliteFile file = create();
    try (var database = new Database(file, SECOND)) {
      assertThat(DatabaseCheck.run(file, SECOND)).contains("will create");
      assertThat(database.state()).isEqualTo(Database.State.UNUSED);
      assertThat(folder).isEmptyDirectory();

      database.read(sql -> 1);
      awaitState(database, Database.State.CONNECTED).write(sql -> insert(sql, "a")).join();

      assertThat(database.shared()).isFalse();
      assertThat(mode(file.path().getParent())).isEqualTo("rwx------");
      assertThat(mode(file.path())).isEqualTo("rw-------");
      assertThat(mode(Path.of(file.path() + "-wal"))).isEqualTo("rw-------");
    }
  }

  @Test
  void recoversOnceItsFolderCanBeMade() throws IOException {
    Path obstacle = Files.createFile(create().path().getParent());
    Database database = awaitState(start(create(), SECOND), Database.State.UNAVAILABLE);
    assertThat(database.trouble().orElseThrow()).contains("Set data-dir");

    Files.delete(obstacle);

    assertThat(owners(awaitState(database, Database.State.CONNECTED))).isEmpty();
  }

  @Test
  void aDamagedFileIsNamedAndLeftAlone() throws IOException {
    Path path = create().path();
    Files.createDirectories(path.getParent());
    Files.writeString(path, "not a database ".repeat(100));

    Database database = awaitState(start(create(), SECOND), Database.State.UNAVAILABLE);

    assertThat(database.trouble().orElseThrow()).contains("damaged");
    assertThat(path).hasContent("not a database ".repeat(100));
  }

  @Test
  void aFullDiskIsTroubleUntilAWriteSucceeds() {
    Database database = open(create(), SECOND);

    var write =
        database.write(
            sql -> {
              sql.select("PRAGMA max_page_count = 20").mapTo(int.class).one();
              return sql.execute(
                  "INSERT INTO messages (owner, raw) VALUES ('a', zeroblob(999999))");
            });

    assertThat(write.handle((rows, failure) -> failure).join())
        .hasCauseInstanceOf(DatabaseUnavailableException.class);
    assertThat(database.trouble().orElseThrow()).contains("disk is full");
    database.write(sql -> insert(sql, "b")).join();
    assertThat(database.trouble()).isEmpty();
  }

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
