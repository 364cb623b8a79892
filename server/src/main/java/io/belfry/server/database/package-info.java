/** The {@code database} section, and what a process says about its database. */
@NullMarked
package io.belfry.server.database;

import org.jspecify.annotations.NullMarked;
