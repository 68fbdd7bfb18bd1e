/* Prints one record. cc get.c $(pkg-config --cflags --libs octopir) -o get */
#include <octopir.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char** words) {
  if (count < 3) {
    fputs("usage: get KEY URL...\n", stderr);
    return OCTOPIR_BAD_INPUT;
  }
  const char* options[] = {"timeout=30", NULL};
  octopir_client* client = NULL;
  char* record = NULL;
  size_t size = 0;

  octopir_status status = octopir_client_open((const char* const*)words + 2, options, &client);
  if (status == OCTOPIR_OK)
    status = octopir_get(client, words[1], strlen(words[1]), &record, &size);
  fputs(octopir_warnings(), stderr);
  if (status == OCTOPIR_OK) {
    fwrite(record, 1, size, stdout);
  } else {
    fprintf(stderr, "get: %s\n", octopir_error());
  }
  free(record);
  octopir_client_close(client);
  return (int)status;
}
