/** SQLite, PostgreSQL or MySQL behind one pool, one schema and one way to run SQL. */
@NullMarked
package io.belfry.database;

import org.jspecify.annotations.NullMarked;
