package io.belfry.database;

import static io.belfry.database.ServerContract.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://u:p@db/b                   | PostgreSQL at db:5432/b     | u    | p          | PREFER
          Postgres://u@my_db:6432/b?sslmode=DISABLE | PostgreSQL at my_db:6432/b | u   | ''         | DISABLE
          jdbc:mysql://u:p@[::1]/b?ssl-mode=REQUIRED | MySQL at [::1]:3306/b    | u    | p          | REQUIRE
          mariadb://u@az:a@b/c?d#e:+@db/爬虫        | MySQL at db:3306/爬虫       | u@az | a@b/c?d#e:+ | PREFER
          mysql://u:%40%25%E5%AF%86%zz%@db/b?ssl-ca=a.pem | MySQL at db:3306/b  | u    | @%密%zz%    | VERIFY_FULL
          """)
  void reads(String text, String shown, String user, String password, DatabaseUrl.SslMode mode) {
    DatabaseUrl url = parse(text);

    assertThat(url).hasToString(shown);
    assertThat(url.user()).isEqualTo(user);
    assertThat(url.password()).isEqualTo(password);
    assertThat(url.sslMode()).isEqualTo(mode);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://u:hush@db                                | must look like
          postgresql://u:hush/db                                | must look like
          mysql://db/b?user=u&password=hush                     | must look like
          oracle://u:hush@db/b                                  | must look like
          sqlite:///hush.db                                     | For SQLite, remove it
          mysql://u:hush@db:70000/b                             | port from 1 to 65535
          mysql://u@db/b?password=hush                          | only the options
          mysql://u@db/b?sslmode=hush                           | an sslmode of
          mysql://u:hush@db/b?sslmode=require&sslrootcert=a.pem | would not use
          """)
  void refusesWithoutQuoting(String text, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(text))
        .withMessageContaining(message)
        .withMessageNotContaining("hush");
  }
}
