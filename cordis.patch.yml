- insert:
    - id: dsh-linework
      name: dsh-linework
