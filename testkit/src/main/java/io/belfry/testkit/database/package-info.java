/** Debian's PostgreSQL and MariaDB, on loopback. */
@NullMarked
package io.belfry.testkit.database;

import org.jspecify.annotations.NullMarked;
