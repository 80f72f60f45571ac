import type { ColumnDefinitionBuilder } from "kysely";

export const asPrimaryKey = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.primaryKey();
export const asNotNull = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
